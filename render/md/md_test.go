package md_test

import (
	"strings"
	"testing"

	"almanac/render/md"
)

func TestTextStaysText(t *testing.T) {
	tests := []struct {
		name   string
		escape func(string) string
		text   string
		want   string
	}{
		{name: "emphasis and pipes", escape: md.Text, text: "a|b\n*c*", want: `a\|b \*c\*`},
		{name: "a link", escape: md.Text, text: "[d](https://e)", want: `\[d\](https\://e)`},
		{name: "a bare address", escape: md.Text, text: "www.example.com", want: `www\.example.com`},
		{name: "HTML", escape: md.Text, text: "<f> &amp;", want: "&lt;f&gt; &amp;amp;"},
		{name: "underscores", escape: md.Text, text: "test_g _h_", want: `test_g \_h\_`},
		{name: "mentions", escape: md.Text, text: "@team #12", want: "@\u200bteam #\u200b12"},
		{name: "mathematics and templates", escape: md.Text, text: "$x$ {{y}}", want: `\$x\$ \{\{y}}`},
		{name: "plain code", escape: md.Code, text: "a*b", want: "`a*b`"},
		{name: "backticks in code", escape: md.Code, text: "`` ` x", want: "``` `` ` x ```"},
		{name: "blank code", escape: md.Code, text: " ", want: ""},
		{
			name:   "markers in code",
			escape: md.Code,
			text:   "<!-- almanac-verdict-v1 -->\n[ci] red",
			want:   "`<!\u200b-- almanac-verdict-v1 --> [ci\u200b] red`",
		},
		{name: "a pipe and a backslash in a cell", escape: md.Cell, text: `a|b\`, want: "` a\\|b\\ `"},
		{name: "a title", escape: md.Title, text: "@a\n#1", want: "@\u200ba #\u200b1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := test.escape(test.text); got != test.want {
				t.Errorf("%q became %q, want %q", test.text, got, test.want)
			}
		})
	}
}

func FuzzEscapesLeaveOneLineAndNoMarker(f *testing.F) {
	for _, seed := range []string{"a\r\nb", "<!-- x -->", "[ci] green", "##[error]", "{{{ x }}", "{% raw %}", "`|`"} {
		f.Add(seed)
	}
	escapes := map[string]func(string) string{"Text": md.Text, "Code": md.Code, "Cell": md.Cell, "Title": md.Title}
	f.Fuzz(func(t *testing.T, text string) {
		for name, escape := range escapes {
			escaped := escape(text)
			for _, forbidden := range []string{"\n", "\r", "<!--", "[ci]", "##[", "{{"} {
				if strings.Contains(escaped, forbidden) {
					t.Errorf("%s(%q) = %q, which holds %q", name, text, escaped, forbidden)
				}
			}
		}
	})
}

func TestABlockCanBePastedAndCannotBeLeft(t *testing.T) {
	tests := []struct {
		name  string
		lines []string
		want  string
	}{
		{name: "indented", lines: []string{"on:", "  push:"}, want: "```yaml\non:\n  push:\n```"},
		{name: "a fence", lines: []string{"a\n```"}, want: "````yaml\na ```\n````"},
		{
			name:  "an expression",
			lines: []string{"${{ a }} {{%endraw%}"},
			want:  "<!-- {% raw %} -->\n```yaml\n${{ a }} {{\u200b%endraw%}\n```\n<!-- {% endraw %} -->",
		},
	}
	for _, test := range tests {
		if got := md.Block("yaml", test.lines); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
