package tools

import (
	"strings"

	"almanac/internal/testid"
)

var (
	// The first is VSTest's, and the second Microsoft.Testing.Platform's.
	dotnetFailed = pattern(
		`^\s*(?:Failed (\S.*) \[(?:< )?\d[\d. hms]*\]|failed (\S.*) \((?:\d+[hms] )*\d+m?s\))$`,
	)
	dotnetEnd = pattern(`^\s*(?:Failed|Passed|Skipped|failed)[ !]`)
)

func init() {
	register(Tool{
		Name: "dotnet",
		Signs: []Sign{
			summary(Test,
				`^\s*Failed! +- Failed: +\d`,
				`^Test Run Failed\.`,
				`^Test run summary: Failed!`,
			),
			cause(Test, `The active test run was aborted`),
			cause(Build,
				`: (?:fatal )?error (?:CS|FS|BC|LNK|XC|MC|RZ|IL)\d{3,4}: `,
				`: (?:fatal )?error C\d{4}: `,
			),
			cause(Lint,
				`: error (?:SA\d{4}|CA\d{4}|IDE\d{4}|WHITESPACE|IMPORTS|ENDOFLINE|FINALNEWLINE|CHARSET|NU190\d): `,
			),
			cause(Dependency,
				`error NU1[0-26-7]\d\d: `,
				`error NETSDK(?:1045|1147|1004)`,
				`A compatible \.NET SDK was not found`,
				`You must install or update \.NET to run this application`,
				`error MSB3644: `,
			),
			cause(Config,
				`error MSB10(?:03|09|11): `,
				`The specified API key is invalid`,
			),
			clue(Build, `: error (?:MSB|NETSDK)\d{4}: `),
			noise(
				`^Build FAILED\.`,
				`^\s+\d+ (?:Error|Warning)\(s\)$`,
				`^Time Elapsed \d`,
			),
		},
		Cues:  []Cue{{Pattern: dotnetFailed, After: 6}},
		Tests: readDotnet,
	})
}

// readDotnet parts the class from the method, as the reader of TRX does. NUnit and MSTest print no class.
func readDotnet(lines []Line, found *Findings) {
	for i, line := range lines {
		match := dotnetFailed.Find(line.Text)
		if match == nil {
			continue
		}
		name := match[1] + match[2]
		id := testid.New(name)
		method, _, _ := strings.Cut(name, "(")
		if dot := strings.LastIndexByte(method, '.'); dot > 0 && !strings.Contains(method[:dot], " ") {
			id = testid.New(name[:dot], name[dot+1:])
		}
		message := messageAfter(lines, i, dotnetEnd)
		if len(message) > 0 && lines[message[0]].Trimmed() == "Error Message:" {
			message = messageAfter(lines, message[0], dotnetEnd)
		}
		found.add(id, i).say(message)
	}
}
