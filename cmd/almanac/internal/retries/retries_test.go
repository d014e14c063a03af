package retries_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"almanac/analyze/allowlist"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/retries"
	"almanac/internal/config"
	"almanac/internal/testid"
	"almanac/internal/utc"
)

const nextestFile = ".config/nextest.toml"

func override(filter string) string {
	return fmt.Sprintf("[[profile.ci.overrides]]\nfilter = '%s'\nretries = 2\n", filter)
}

func newCheckout(t *testing.T) *cmdtest.Sandbox {
	s := cmdtest.NewSandbox(t, nil)
	s.Run("git", "init", "--quiet")
	return s
}

func commit(s *cmdtest.Sandbox, daysAgo time.Duration, file, text string) {
	s.Write(file, text)
	s.Setenv("GIT_COMMITTER_DATE", cmdtest.Stamp(cmdtest.Now.Add(-daysAgo*cmdtest.Day)))
	s.Commit()
}

// ages has the age in days of each test that is listed. All were first retried 9 days ago.
func ages(t *testing.T, s *cmdtest.Sandbox, tests ...testid.ID) map[testid.ID]int {
	t.Helper()
	cmdtest.Must(t, s.WS.Configure())
	now := utc.At(cmdtest.Now)
	list := allowlist.New(&s.WS.Config.Flakes, retries.Read(t.Context(), s.WS), now)
	found := map[testid.ID]int{}
	for _, test := range tests {
		if listing := list.Judge(test, allowlist.Past{FirstRetry: now - 9*utc.Day}, now); listing != nil {
			found[test] = listing.AgeDays
		}
	}
	return found
}

func TestEachTestOfAnOverrideDatesFromTheCommitThatListedIt(t *testing.T) {
	s := newCheckout(t)
	commit(s, 40, nextestFile, override("test(=a) | test(=gone)"))
	commit(s, 30, nextestFile, "[broken")
	commit(s, 3, nextestFile, override("test(/^(a|b)$/)"))
	got := ages(t, s, "shop::a", "shop::b", "shop::gone")
	cmdtest.Equal(t, "the ages", got, map[testid.ID]int{"shop::a": 40, "shop::b": 3})

	s.Configure("[flakes]\nnextest_config = ''")
	cmdtest.Equal(t, "the ages with the file switched off", ages(t, s, "shop::a"), map[testid.ID]int{})
}

func TestANewDateOrAnotherFileMakesNoEntryYounger(t *testing.T) {
	entry := func(test, added string) string {
		return fmt.Sprintf("[[flakes.allowlist]]\ntest = '%s'\nadded = %s\n", test, added)
	}
	s := newCheckout(t)
	commit(s, 30, nextestFile, override("test(=moved)"))
	commit(s, 20, config.FileName, entry("shop::a", "2026-10-26"))
	s.Write(nextestFile, "")
	commit(s, 0, config.FileName, entry("shop::a", "2026-11-15")+entry("shop::moved", "2026-11-15"))
	got := ages(t, s, "shop::a", "shop::moved")
	cmdtest.Equal(t, "the ages", got, map[testid.ID]int{"shop::a": 20, "shop::moved": 30})
}

func TestAnOverrideThatGitCannotDateCountsFromTheFirstRetry(t *testing.T) {
	whole := newCheckout(t)
	commit(whole, 40, nextestFile, override("test(=a)"))
	commit(whole, 0, "README.md", "")
	shallow := cmdtest.NewSandbox(t, nil)
	shallow.Run("git", "clone", "--quiet", "--depth=1", "file://"+whole.Dir, ".")
	cmdtest.Equal(t, "in a shallow clone", ages(t, shallow, "shop::a"), map[testid.ID]int{"shop::a": 9})

	loose := cmdtest.NewSandbox(t, nil)
	loose.Write(nextestFile, override("test(=a)")+override("test("))
	cmdtest.Equal(t, "outside a checkout", ages(t, loose, "shop::a"), map[testid.ID]int{"shop::a": 9})
	cmdtest.Contains(t, loose.Stderr(), "could not be read of .config/nextest.toml")
}

func TestACloneWithoutOldFilesFetchesThemOrLeavesTheEntryUndated(t *testing.T) {
	origin := newCheckout(t)
	commit(origin, 40, nextestFile, override("test(=a)"))
	commit(origin, 3, nextestFile, override("test(=a) | test(=b)"))
	origin.Run("git", "config", "uploadpack.allowFilter", "true")
	s := cmdtest.NewSandbox(t, nil)
	s.Run("git", "clone", "--quiet", "--filter=blob:none", "file://"+origin.Dir, ".")

	s.Run("git", "remote", "set-url", "origin", s.Path("absent"))
	cmdtest.Equal(t, "the age with no remote", ages(t, s, "shop::a"), map[testid.ID]int{"shop::a": 9})
	s.Run("git", "remote", "set-url", "origin", "file://"+origin.Dir)
	cmdtest.Equal(t, "the age", ages(t, s, "shop::a"), map[testid.ID]int{"shop::a": 40})
}

func TestAFileThatWasSavedOnWindowsIsDated(t *testing.T) {
	asOnWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	s := newCheckout(t)
	commit(s, 40, nextestFile, asOnWindows(override("test(=a)")))
	commit(s, 20, config.FileName, asOnWindows("[[flakes.allowlist]]\ntest = 'shop::b'\nadded = 2026-11-15\n"))
	cmdtest.Equal(t, "the ages", ages(t, s, "shop::a", "shop::b"), map[testid.ID]int{"shop::a": 40, "shop::b": 20})
}
