package tools

import "almanac/internal/testid"

var (
	gradleFailed = pattern(`^(?:Gradle (?:suite|[Tt]est).*? > )*([^\s>].*?) > (.+?) ?FAILED(?: \(.*\))?$`)
	// Kotlin Multiplatform prints a test with its target.
	kotlinFailed = pattern(`^([\w.]+)\.([^.]+\[[\w, ]+\]) FAILED$`)
	// The plugin test-logger prints a class, and then its tests with a word or a sign.
	testLoggerFailed = pattern(`^ +(?: Test (.+) FAILED| ✘ (\w+\(.*?\)))(?: \([\d.]+m?s\))?$`)
	testLoggerClass  = pattern(`^(?:[a-z]\w*\.)+[A-Z][\w$]*$`)
	testLoggerEnd    = pattern(`^\S|^  +(?:Test |✔ |✘ )`)
	gradleEnd        = pattern(`^\S`)
)

func init() {
	register(Tool{
		Name: "Gradle",
		Signs: []Sign{
			summary(Test,
				`^\d+ tests? completed, \d+ failed`,
				`> There were failing tests`,
				`^Execution failed for task '\S*:(?:test\w*|(?:[a-z]\w*)?Tests?)'`,
			),
			summary(Build,
				`^Execution failed for task '\S*:(?:compile|javadoc|kapt|ksp|link|merge|package|process|minify)\w*'`,
			),
			summary(Lint,
				`^Execution failed for task '\S*:(?:checkstyle|spotless|spotbugs|pmd|detekt|ktlint|lint|codenarc)`,
				`^Execution failed for task '\S*:(?:license|rat'|apiCheck|japicmp|checkFormat|forbiddenApis)`,
				`^Execution failed for task '\S*:(?:jacocoTestCoverageVerification|koverVerify|verifyGoogleJava)`,
			),
			cause(Lint,
				`> Checkstyle rule violations were found`,
				`^\s*Lint found \d+ errors`,
			),
			cause(Dependency,
				`> Could not (?:find|resolve) [\w.-]+:[\w.-]+:`,
				`^Plugin \[id: .* was not found`,
				`Unsupported class file major version`,
				`No matching toolchains found`,
				`requires Java \d+ to run`,
				`Cannot find a Java installation on your machine`,
				`Minimum supported Gradle version is`,
			),
			cause(Config,
				`^Task '.*' not found in (?:root )?project`,
				`SDK location not found`,
				`because it has no configured signatory`,
				`Keystore file .* not found`,
				`Could not find or load main class org\.gradle\.wrapper`,
				`does not contain a Gradle build`,
			),
			cause(Network, `Downloading from https://\S+ failed: timeout`),
			cause(Build, `^A problem occurred evaluating (?:root project|project|script|settings)`),
			clue(Build, `^Execution failed for task '`),
			generic(`^Gradle build daemon disappeared unexpectedly`),
			noise(
				`^BUILD FAILED`,
				`^FAILURE: Build (?:failed|completed)`,
				`^\* (?:Try:|What went wrong|Get more help|Where:)`,
				`^(?:> )?(?:Run with --|Get more help at )`,
				`actionable tasks?: `,
				`^Gradle build failed`,
				`^> Task :`,
				`^Deprecated Gradle features`,
				`^You can use '--warning-mode`,
				`^For more on this, please refer`,
			),
			cause(Lint,
				`^\s*> The following files had format violations`,
				`^\s*> Analysis failed with \d+ `,
				`\.(?:kt|java|xml|gradle):\d+: Error: .* \[[A-Z]\w+\]$`,
			),
			cause(Build,
				`AAPT: error: `,
				`Manifest merger failed`,
				`Duplicate class \S+ found in modules`,
			),
			summary(Dependency,
				`^\s*> Could not resolve all (?:files|dependencies|artifacts|task dependencies) for `,
			),
		},
		Cues: []Cue{
			{Pattern: gradleFailed, After: 4},
			{Pattern: kotlinFailed, After: 4},
			{Pattern: testLoggerFailed, Before: 100, After: 4},
		},
		Tests: readGradle,
	})
}

// readGradle names a test by the class that the log shows, which is mostly without its package. Gradle does not say
// that a pass was a retry, and a build can run one test in several tasks, so none is taken for flaky.
func readGradle(lines []Line, found *Findings) {
	oneLineTests(gradleFailed, gradleEnd)(lines, found)
	oneLineTests(kotlinFailed, gradleEnd)(lines, found)
	if len(found.List) == 0 {
		readTestLogger(lines, found)
	}
}

func readTestLogger(lines []Line, found *Findings) {
	class := ""
	classLine := nowhere
	for i, line := range lines {
		if testLoggerClass.Match(line.Text) {
			class = line.Text
			classLine = i
		} else if match := testLoggerFailed.Find(line.Text); match != nil {
			found.add(testid.New(class, match[1]+match[2]), i, classLine).say(messageAfter(lines, i, testLoggerEnd))
		}
	}
}
