package clean

import (
	"strings"
	"testing"
)

// The credentials here are put together from parts, so that no scanner takes them for real ones.
func TestMessage(t *testing.T) {
	body := strings.Repeat("Zq7Wm2", 6)
	for text, want := range map[string]string{
		"with gh" + "p_" + body + " set":                   "with *** set",
		"x_gh" + "s_" + body:                               "x_***",
		"github_" + "pat_" + body:                          "***",
		"id AK" + "IA" + "ABCDEFGHIJKLMNOP.":               "id ***.",
		"xo" + "xb-123456789012-abc":                       "***",
		"ey" + "JhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.c2lnbg":    "***",
		"postgres://ci:hunter22@db/test":                   "postgres://ci:***@db/test",
		"GET https://blob/x?se=1&sig=abc%2Fdef&sp=r":       "GET https://blob/x?se=1&sig=***&sp=r",
		"Authorization: Bearer " + body:                    "Authorization: Bearer ***",
		`{"api_key": "` + body + `"}`:                      `{"api_key": "***"}`,
		"DB_PASSWORD=correct-horse next":                   "DB_PASSWORD=*** next",
		"-----BEGIN RSA PRI" + "VATE KEY-----\nMIIE\nmore": "***",
		"\x1b[31mred\x1b[0m\r\nbell\a \xff":                "red\nbell\ufffd \ufffd",
		"expected token but got EOF at http://host:8080/a": "expected token but got EOF at http://host:8080/a",
	} {
		if got := Message(text); got != want {
			t.Errorf("Message(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestATokenAcrossTheCutIsMasked(t *testing.T) {
	got := Message(strings.Repeat("x ", MaxMessage/2-10) + "gh" + "p_" + strings.Repeat("Zq7Wm2", 6) + strings.Repeat(" é", 5000))
	if len(got) > MaxMessage || strings.Contains(got, "Zq7") || !strings.HasSuffix(got, "…") {
		t.Errorf("got %d bytes ending in %q", len(got), got[len(got)-40:])
	}
}

func TestNamesThatOnlyLookSecretStayApart(t *testing.T) {
	for _, name := range []string{"test_login[password=hunter22]", "task-runner-keeps-its-order-when-restarted", "test_asia_pacific", "<b>|`x`"} {
		if got := Name(name); got != name {
			t.Errorf("Name(%q) = %q", name, got)
		}
	}
	if got := Name("one\n::error::two\u202e"); got != "one ::error::two\ufffd" {
		t.Errorf("got %q", got)
	}
}
