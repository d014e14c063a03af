package flakes

import "testing"

// FuzzNoPatternIsWronglySpared checks the quick tests that stand before the slow patterns.
func FuzzNoPatternIsWronglySpared(f *testing.F) {
	for _, seed := range []string{
		"open /private/var/folders/x: no such file",
		`C:\Users\me\Temp\a.txt`,
		"wrote /tmp/a",
		"at 0X1F",
		"commit 1Abcdef",
		"123e4567-e89b-12d3-a456-426614174000",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if temporaryPath.MatchString(line) && !mayHaveTemporaryPath(line) {
			t.Errorf("the path in %q is missed", line)
		}
		if identifier.MatchString(line) && !mayHaveIdentifier(line) {
			t.Errorf("the identifier in %q is missed", line)
		}
	})
}
