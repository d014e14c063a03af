package md

import "testing"

func TestTextStaysText(t *testing.T) {
	for _, c := range [][2]string{
		{Text("a|b\n*c* [d](https://e) <f> &amp; test_g _h_"), `a\|b \*c\* \[d\](https\://e) &lt;f&gt; &amp;amp; test_g \_h\_`},
		{Text("@team #12"), "@\u200bteam #\u200b12"},
		{Code("`` ` x"), "``` `` ` x ```"},
		{Code("<!-- almanac-verdict-v1 -->\n[ci] red"), "`<!\u200b-- almanac-verdict-v1 --> [ci\u200b] red`"},
		{Cell(`a|b\`), "` a\\|b\\ `"},
		{Title("@a\n#1"), "@\u200ba #\u200b1"},
		{Code(" "), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
