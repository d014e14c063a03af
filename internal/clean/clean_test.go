package clean

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestWhatCannotBeShownIsReplaced(t *testing.T) {
	if got := Message(" \x1b[31mred\x1b[0m\r\nbell\a\t\xff\n"); got != "red\nbell\ufffd \ufffd" {
		t.Errorf("Message gave %q", got)
	}
	if got := Name("one\n::error::two\u202e é"); got != "one ::error::two\ufffd é" {
		t.Errorf("Name gave %q", got)
	}
}

func TestATokenAcrossTheCutIsMasked(t *testing.T) {
	token := "gh" + "p_" + strings.Repeat("Zq7Wm2", 6)
	got := Message(strings.Repeat("x ", MaxMessage/2-10) + token + strings.Repeat(" é", 5000))
	if len(got) > MaxMessage || strings.Contains(got, "Zq7") || !strings.HasSuffix(got, "…") {
		t.Errorf("got %d bytes ending in %q", len(got), got[len(got)-40:])
	}
}

func TestNamesThatDifferOnlyInWhatIsLostStayApart(t *testing.T) {
	for _, pattern := range []string{
		"test_dsn[postgres" + "://app:§@db]",
		"test_login[password=§]",
		strings.Repeat("x", MaxName) + "§",
	} {
		right := Name(strings.ReplaceAll(pattern, "§", "r1g2h3t4"))
		wrong := Name(strings.ReplaceAll(pattern, "§", "w1r2o3n4"))
		if right == wrong || strings.Contains(right, "r1g2h3t4") || len(right) > MaxName {
			t.Errorf("got %q and %q", right, wrong)
		}
		if again := Name(right); again != right {
			t.Errorf("cleaning %q again gave %q", right, again)
		}
	}
}

func TestAnExampleInANameIsNoSecret(t *testing.T) {
	for _, name := range []string{
		"test_login[password=wrong]",
		`rejects(password: "hunter22")`,
		"parses Cookie: theme=dark; lang=en",
		"sends Authorization: token my-token",
	} {
		if got := Name(name); got != name {
			t.Errorf("%q gave %q", name, got)
		}
	}
}

// The tag is part of stored ids, so it must never change.
func TestOnlyANameIsTagged(t *testing.T) {
	const text = "login[password=k2Qm9xLp]"
	if got := Name(text); got != "login[password=***] #88399e48" {
		t.Errorf("Name gave %q", got)
	}
	if got := Line(text); got != "login[password=***]" {
		t.Errorf("Line gave %q", got)
	}
}

func TestReadFileGoesByTheByteOrderMark(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	if _, err := ReadFile(path); err == nil {
		t.Error("a missing file was read")
	}
	for _, content := range []string{"é", "\ufeffé", "\xff\xfe\xe9\x00"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile(path); err != nil || string(got) != "é" {
			t.Errorf("%q gave %q and %v", content, got, err)
		}
	}
}

func FuzzCleanText(f *testing.F) {
	for _, example := range secretExamples {
		f.Add(strings.ReplaceAll(example.text, "§", strings.Repeat("Zq7Wm2", 4)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		name := Name(text)
		if len(name) > MaxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			t.Errorf("Name gave %q", name)
		}
		if message := Message(text); len(message) > MaxMessage || !utf8.ValidString(message) {
			t.Errorf("Message gave %q", message)
		}
	})
}
