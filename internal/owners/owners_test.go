package owners

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"almanac/internal/testid"
)

const rules = "* @all\r\n" + `/tests/api/ @acme/api a@example.org
broken line here
queue/*.go @queue
*.java @jvm
/web/ @web
/web/vendored/
`

func TestOf(t *testing.T) {
	o := New(rules, []string{
		"tests/api/test_a.py",
		"queue/q_test.go",
		"src/test/java/com/acme/CartTest.java",
		"web/a.spec.js",
		"web/vendored/b.js",
		"tools/x.rb",
	})
	cases := []struct {
		name string
		test testid.ID
		file string
		want string
	}{
		{name: "a Python module", test: "tests.api.test_a.TestX::one", want: "@acme/api a@example.org"},
		{name: "a Go package", test: "example.org/shop/queue::TestPush", want: "@queue"},
		{name: "a Java class", test: "com.acme.CartTest::adds", want: "@jvm"},
		{name: "a path on a runner", test: "renders", file: "/home/runner/w/web/a.spec.js", want: "@web"},
		{name: "a path on Windows", test: "x", file: `D:\a\w\tools\x.rb`, want: "@all"},
		{name: "a relative path that is not tracked", test: "x", file: "./web/new.js", want: "@web"},
		{name: "an absolute path that is not tracked", test: "x", file: "/web/new.js", want: ""},
		{name: "a rule with no owners", test: "x", file: "web/vendored/b.js", want: ""},
		{name: "no file", test: "nowhere::test", want: ""},
	}
	for _, c := range cases {
		if got := o.Of(c.test, c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLoadTakesTheFileThatGitHubWould(t *testing.T) {
	root := t.TempDir()
	if Load(t.Context(), root) != nil {
		t.Error("found owners in an empty folder")
	}
	// Each file that is added outranks those before it.
	for _, c := range []struct{ folder, owner string }{
		{folder: "docs", owner: "@docs"},
		{folder: ".", owner: "@root"},
		{folder: ".github", owner: "@github"},
	} {
		if err := os.MkdirAll(filepath.Join(root, c.folder), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, c.folder, "CODEOWNERS"), []byte("* "+c.owner), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := Load(t.Context(), root).Of("x", "a.py"); got != c.owner {
			t.Errorf("with a file in %s: got %q, want %q", c.folder, got, c.owner)
		}
	}
}

func TestALineOwnsThePathsThatGitHubGivesIt(t *testing.T) {
	for _, c := range []struct {
		line string
		file string
		want string
	}{
		{line: "/ @a", file: "x.py", want: "@all"},
		{line: "// @a", file: "x.py", want: "@all"},
		{line: "/app/$id/ @a", file: "app/$id/x.ts", want: "@a"},
		{line: "/app/größe/ @a", file: "app/größe/x.ts", want: "@a"},
		{line: "/app/注?/ @a", file: "app/注文/x.ts", want: "@a"},
		{line: "/app/[id]/(shop)/ @a", file: "app/[id]/(shop)/x.ts", want: "@a"},
		{line: `/app/\[id\]/ @a`, file: "app/[id]/x.ts", want: "@a"},
		{line: "/app/[id]/ @a", file: "app/i/x.ts", want: "@all"},
		{line: `/my\ docs/ @a`, file: "my docs/x.ts", want: "@a"},
		{line: "/c#/ @a", file: "c#/x.cs", want: "@a"},
		{line: "docs/* @a", file: "docs/x.md", want: "@a"},
		{line: "docs/* @a", file: "docs/deep/x.md", want: "@all"},
		{line: "docs/** @a", file: "docs/deep/x.md", want: "@a"},
		{line: "apps/ @a", file: "src/apps/x.go", want: "@a"},
		{line: "apps/ @a", file: "src/apps", want: "@all"},
		{line: "/apps @a", file: "apps2/x.go", want: "@all"},
		{line: "src/apps @a", file: "old/src/apps/x.go", want: "@all"},
		{line: "**/logs @a", file: "a/b/logs/x.go", want: "@a"},
		{line: "a/**/b.go @a", file: "a/b.go", want: "@a"},
		{line: "*.go\t@a_corp @acme/web.ui # and not @b", file: "a/b.go", want: "@a_corp @acme/web.ui"},
		{line: "*.go # nobody", file: "b.go", want: ""},
		{line: "*.go nobody", file: "b.go", want: "@all"},
		{line: "!*.go @a", file: "b.go", want: "@all"},
		{line: "\xff @a", file: "b.go", want: "@all"},
	} {
		if got := New("* @all\n"+c.line, []string{c.file}).Of("x", c.file); got != c.want {
			t.Errorf("%q on %s: got %q, want %q", c.line, c.file, got, c.want)
		}
	}
}

func FuzzAFileOfAnyTextNamesOnlyOwners(f *testing.F) {
	f.Add(rules, "web/a.js")
	f.Add("/ @a\n\\ @b\n/**/ @c", "a/b")
	f.Fuzz(func(t *testing.T, text, file string) {
		for owner := range strings.SplitSeq(New(text, []string{file}).Of("x", file), " ") {
			if owner != "" && !strings.Contains(owner, "@") {
				t.Errorf("%q is no owner", owner)
			}
		}
	})
}

func TestARustTestIsFoundByItsCrateAndModules(t *testing.T) {
	want := map[testid.ID]string{
		"my-shop::watcher::renames":        "shop/tests/watcher.rs",
		"my-shop::suite::disk::fills":      "shop/tests/suite/disk.rs",
		"my-shop::suite::starts":           "shop/tests/suite/main.rs",
		"my-shop::net::dns::tests::finds":  "shop/src/net/dns.rs",
		"my-shop::net::tests::dials":       "shop/src/net/mod.rs",
		"my-shop::tests::adds":             "shop/src/lib.rs",
		"my-shop::bin/till::tests::opens":  "shop/src/bin/till.rs",
		"my-shop::bin/my-shop::tests::run": "shop/src/main.rs",
		"another::tests::adds":             "",
	}
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "Cargo.toml"), []byte("package.name = 'my-shop'"), 0o644); err != nil {
		t.Fatal(err)
	}
	o := New("", slices.Collect(maps.Values(want)))
	o.crates = findCrates(filepath.Dir(root), []string{filepath.Base(root) + "/Cargo.toml", "absent/Cargo.toml"})
	if len(o.crates) != 1 || o.crates["my-shop"] != filepath.Base(root) {
		t.Fatalf("got the crates %v, want my-shop alone", o.crates)
	}
	o.crates["my-shop"] = "shop"
	for test, file := range want {
		if got := o.fileOf(test, ""); got != file {
			t.Errorf("%s: got %q, want %q", test, got, file)
		}
	}
}
