/* Written on 6.12. On 6.1 the first argument is a user namespace. */
fbt::vfs_mkdir:entry
{
	this->idmap = arg0;
	printf("%s\n", stringof(((struct dentry *)arg2)->d_name.name));
}
