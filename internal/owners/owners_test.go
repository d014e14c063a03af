package owners

import (
	"strings"
	"testing"

	"almanac/internal/testid"
)

func TestOf(t *testing.T) {
	o := New("* @all\r\n/tests/api/ @acme/api a@example.org\nbroken line here\nqueue/*.go @queue\n*.java @jvm\n/web/ @web\n/web/vendored/\n",
		strings.Fields("tests/api/test_a.py queue/q_test.go src/test/java/com/acme/CartTest.java web/a.spec.js web/vendored/b.js tools/x.rb"))
	for test, want := range map[[2]string]string{
		{"tests.api.test_a.TestX::one"}:             "@acme/api a@example.org",
		{"example.org/shop/queue::TestPush"}:        "@queue",
		{"com.acme.CartTest::adds"}:                 "@jvm",
		{"renders", "/home/runner/w/web/a.spec.js"}: "@web",
		{"x", `D:\a\w\tools\x.rb`}:                  "@all",
		{"x", "web/vendored/b.js"}:                  "",
		{"nowhere::test"}:                           "",
	} {
		if got := o.Of(testid.ID(test[0]), test[1]); got != want {
			t.Errorf("%v: got %q, want %q", test, got, want)
		}
	}
}
