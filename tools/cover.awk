# Prints the share of statements that ran, for each package of a Go coverage profile and for all.
# A line is "FILE:RANGE STATEMENTS COUNT", and each test binary repeats the same ranges.

NR > 1 {
	statements[$1] = $2
	if ($3 > 0) {
		ran[$1] = 1
	}
}

END {
	for (block in statements) {
		package = block
		sub(/\/[^\/]*$/, "", package)
		total[package] += statements[block]
		all += statements[block]
		if (block in ran) {
			covered[package] += statements[block]
			allCovered += statements[block]
		}
	}
	for (package in total) {
		printf "%5.1f%%  %s\n", 100 * covered[package] / total[package], package | "sort -k 2"
	}
	close("sort -k 2")
	printf "%5.1f%%  in all\n", 100 * allCovered / all
}
