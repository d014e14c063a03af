package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	cargoFailed = pattern(`^test (\S.*?)(?: - should panic)? \.\.\. FAILED$|^(\S+) --- FAILED$`)
	cargoOutput = pattern(`^---- (\S.*) stdout ----$`)
	cargoList   = pattern(`^failures:$`)
	cargoBinary = pattern(`^\s*Running (?:unittests )?(\S+) \(.*deps[/\\]([\w-]+)-[0-9a-f]+(?:\.exe)?\)$`)
	cargoDocs   = pattern(`^\s*Doc-tests (\S+)$`)
	rustPanic   = pattern(`^\s*thread '(.+?)'(?: \(\d+\))? panicked at `)
	cargoEnd    = pattern(`^\s*(?:---- |failures:|test \S+ \.\.\. |test result: |thread '|─|Cancelling due to )`)
)

// cargoListed is how much of the closing list is read.
const cargoListed = 100

func init() {
	register(Tool{
		Name: "cargo test",
		Signs: []Sign{
			summary(Test,
				`^test result: FAILED\.`,
				`^error: (?:doc)?test failed, to rerun`,
				`^error: \d+ targets? failed`,
			),
			cause(Test, `^thread '.*' .*has overflowed its stack`),
			generic(`^\s*thread '.*' .*panicked at `),
			noise("^\\s*note: run with `RUST_BACKTRACE="),
		},
		Cues: []Cue{
			{Pattern: cargoFailed},
			{Pattern: cargoOutput, After: 6},
			{Pattern: cargoList, After: cargoListed},
			{Pattern: cargoBinary},
			{Pattern: cargoDocs},
			{Pattern: rustPanic, After: 4},
		},
		Tests: readCargoTests,
	})
}

// readCargoTests names a test as nextest's report does, by its binary: "crate" for unit tests, and "crate::file" for
// those in the folder tests. The log shows the crate of the latter only if its unit tests ran first.
func readCargoTests(lines []Line, found *Findings) {
	if anyMatch(lines, nextestResult) { // which quotes this output, and names the tests better
		return
	}
	crate, binary := "", ""
	crateLine, binaryLine := nowhere, nowhere
	byName := map[string]*Finding{}
	for i, line := range lines {
		if match := cargoBinary.Find(line.Text); match != nil {
			binaryLine = i
			binary = string(testid.New(crate, match[2]))
			if strings.HasPrefix(match[1], "src") {
				crate, binary = match[2], match[2]
				crateLine = i
			}
			clear(byName)
		} else if match := cargoDocs.Find(line.Text); match != nil {
			binary = match[1]
			binaryLine = i
		} else if cargoList.Match(line.Text) {
			// With --nocapture, a test's output parts its name from its result, and only this list is left.
			proof := []int{crateLine, binaryLine, i}
			for at := i + 1; at <= i+cargoListed && adjacent(lines, at) && lines[at].indent() == len("    "); at++ {
				if name := lines[at].Trimmed(); byName[name] == nil {
					byName[name] = found.add(testid.New(binary, name), at, proof...)
				}
				proof = append(proof, at)
			}
		} else if name := cargoFailure(line.Text); name != "" && byName[name] == nil {
			byName[name] = found.add(testid.New(binary, name), i, crateLine, binaryLine)
		}
	}
	sayRustPanics(lines, found)
}

// cargoFailure returns the name of the test that this line shows to have failed, if any.
func cargoFailure(text string) string {
	if match := cargoFailed.Find(text); match != nil {
		return match[1] + match[2]
	}
	if match := cargoOutput.Find(text); match != nil {
		return match[1]
	}
	return ""
}

// sayRustPanics gives each test the message of the panic in the thread that bears its name.
func sayRustPanics(lines []Line, found *Findings) {
	byThread := map[string][]*Finding{}
	for _, finding := range found.List {
		parts := finding.ID.Parts()
		for binaryParts := range min(len(parts), 3) {
			thread := strings.Join(parts[binaryParts:], "::")
			byThread[thread] = append(byThread[thread], finding)
		}
	}
	for i, line := range lines {
		match := rustPanic.Find(line.Text)
		if match == nil || len(byThread[match[1]]) == 0 {
			continue
		}
		finding := byThread[match[1]][0]
		byThread[match[1]] = byThread[match[1]][1:]
		finding.prove(i)
		if strings.HasSuffix(line.Text, ":") {
			finding.say(messageAfter(lines, i, cargoEnd))
		} else {
			finding.say([]int{i}) // before Rust 1.73, the message was on this line
		}
	}
}
