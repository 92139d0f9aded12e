# The lines of facts.pl, from `dtrace-cache type --json`.
def tight: split(" ") | join("");
def inside($prefix):
	(.enumerators[]? | "\($prefix)\(.name)=\(.value_text)"),
	(.members[]? | if .name then
		.name as $name | "\($prefix)\(.name):\(.type | tight):\(.offset * 8 + (.bit // 0)):\(.bits // 0):\(.size)", inside("\($prefix)\($name).")
	else inside($prefix) end);
.results[] |
if .kind == "function" then "function \(.name) \(.prototype | tight)"
elif .kind == "tracepoint" then "tracepoint \(.name) \([.parameters[].type | tight] | join(","))"
elif .kind == "typedef" then [.kind, .name, "\(.size)", (.type | tight)] + ([inside("")] | sort) | join(" ")
elif .members or (.enumerators | length > 0) then [.kind, .name, "\(.size)"] + ([inside("")] | sort) | join(" ")
else empty end
