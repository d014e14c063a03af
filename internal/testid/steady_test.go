package testid

import (
	"strings"
	"testing"
)

var webTokenExample = "ey" + "J" + strings.Repeat("Zq7Wm2", 3) + "." + strings.Repeat("k2Qm9x", 3) + ".c2ln"

// varyingIDs has ids that differ between runs or systems. All the spellings of a case are of one test.
var varyingIDs = []struct {
	name      string
	spellings []ID
	want      ID
}{
	{
		name:      "Ruby object",
		spellings: []ID{"equals #<Buoy:0x00007f3a5c01d2e8>", "equals #<Buoy:0x0000000104d3f1c3>"},
		want:      "equals #<Buoy:0x…>",
	},
	{
		name:      "Python object",
		spellings: []ID{"t[<function <lambda> at 0x7f361a19e660>]", "t[<function <lambda> at 0x000001D4C3A9B2E0>]"},
		want:      "t[<function <lambda> at 0x…>]",
	},
	{
		name:      "Python mock",
		spellings: []ID{"t[<MagicMock id='140234871234'>]", "t[<MagicMock id='4391823312'>]"},
		want:      "t[<MagicMock id='…'>]",
	},
	{name: "Perl reference", spellings: []ID{"is HASH(0x55d0c8a4)"}, want: "is HASH(0x…)"},
	{
		name:      "Go pointer",
		spellings: []ID{"p::TestA/&{0xc000012000}", "p::TestA/&{0x14161a6de000}"},
		want:      "p::TestA/&{0x…}",
	},
	{name: "typed Go pointer", spellings: []ID{"p::TestA/(*a.B)(0x8c4f20)"}, want: "p::TestA/(*a.B)(0x…)"},
	{
		name:      "Java object",
		spellings: []ID{"T::[1] quay.Crane@1b6d3586, [B@4554617c", "T::[1] quay.Crane@7ea987a, [B@74a14482"},
		want:      "T::[1] quay.Crane@…, [B@…",
	},
	{
		name: "Java lambda",
		spellings: []ID{
			"T::[1] T$$Lambda$412/0x0000000800c0b000@5e9f23b4",
			"T::[1] T$$Lambda/0x00007f3a5c01d2e8@378fd1ac",
		},
		want: "T::[1] T$$Lambda@…",
	},
	{
		name:      "ephemeral port",
		spellings: []ID{"api::GET http://127.0.0.1:41873/a", "api::GET http://127.0.0.1:60112/a"},
		want:      "api::GET http://127.0.0.1:…/a",
	},
	{name: "web token", spellings: []ID{ID("t[" + webTokenExample + "]")}, want: "t[***]"},
	{
		name: "temporary folder",
		spellings: []ID{
			"t[/tmp/tmp44_ghjhm/table.csv]",
			"t[/tmp/tmpabcdefgh/table.csv]",
			"t[/tmp/tmp.XkQwErTyUi/table.csv]",
			"t[/tmp/tide-aBcdEf/table.csv]",
			"t[/var/tmp/junit8812734/table.csv]",
			"t[/tmp/pytest-of-runner/pytest-3/popen-gw1/table.csv]",
			"t[/private/var/folders/zz/k2_qm9x/T/tmp44_ghjhm/table.csv]",
			"t[/home/runner/work/_temp/5c1d7e20-0000-4000-8000-000000000001/table.csv]",
			`t[C:\Users\RUNNER~1\AppData\Local\Temp\tmp44_ghjhm\table.csv]`,
			`t[C:\\Users\\RUNNER~1\\AppData\\Local\\Temp\\tmp44_ghjhm\\table.csv]`,
			`t[D:\a\_temp\tmp44_ghjhm\table.csv]`,
		},
		want: "t[<tmp>/table.csv]",
	},
	{name: "temporary file", spellings: []ID{"t[/tmp/tmp44_ghjhm.csv]"}, want: "t[<tmp>.csv]"},
	{
		name:      "Go's temporary folder",
		spellings: []ID{"p::TestA//tmp/TestA706654841/001", `p::TestA/C:\Windows\Temp\TestA12345\001`},
		want:      "p::TestA/<tmp>/001",
	},
	{
		name:      "file as the group",
		spellings: []ID{`locks\sea side\gate.spec.ts::opens`, "locks/sea side/gate.spec.ts::opens"},
		want:      "locks/sea side/gate.spec.ts::opens",
	},
	{
		name:      "file as a parameter",
		spellings: []ID{`m::t[data\\tides\\a.json]`, `m::t[data\tides\a.json]`},
		want:      "m::t[data/tides/a.json]",
	},
	{
		name:      "file among suites",
		spellings: []ID{`webkit > locks\gate.spec.js > gate::opens`},
		want:      "webkit > locks/gate.spec.js > gate::opens",
	},
}

func TestOneTestHasOneIDInEveryRunAndOnEverySystem(t *testing.T) {
	for _, c := range varyingIDs {
		for _, spelling := range append([]ID{c.want}, c.spellings...) {
			if got := spelling.Canonical(); got != c.want {
				t.Errorf("%s: %s gave %s, want %s", c.name, spelling, got, c.want)
			}
		}
	}
}

func TestWhatIsTheSameInEveryRunIsKept(t *testing.T) {
	for _, id := range []ID{
		"Flags masks 0x1F",
		"t[0xdeadbeef]",
		"t[0xffffffffffff]",
		"t[0x100000000000]",
		"t[0x123456789abcdef0]",
		"t[0x52908400098527886e0f7030069857d2e4169ee7]",
		"reads the word at 0x08000000",
		"mails Ann@abcdef.example",
		"installs left-pad@1234567",
		"dials localhost:8080, localhost:50051 and 127.0.0.1:65535",
		"dials example.org:45678",
		"t[/tmp/config.yml]",
		"t[/tmp/build-output/a.txt]",
		"t[/tmp/my_project/v2]",
		"t[/tmp/test-files2/a]",
		"t[/srv/tmp/12345/a]",
		"t[5c1d7e20-0000-4000-8000-000000000001]",
		`Tests\Unit\CartTest::testAdds`,
		`t[first\nsecond]`,
		`matches ^\d+\.txt$`,
		`matches ^a\.txt::b`,
		"t[password=wrong]",
	} {
		if got := id.Canonical(); got != id {
			t.Errorf("%s gave %s", id, got)
		}
	}
}

func FuzzSteady(f *testing.F) {
	for _, c := range varyingIDs {
		f.Add(string(c.spellings[0]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		steady := ID(text).Steady()
		if (steady == "") != (text == "") {
			t.Errorf("%q gave %q", text, steady)
		}
		if !strings.ContainsAny(text, `0@/\:'J`) && steady != ID(text) {
			t.Errorf("%q has nothing that varies, and gave %q", text, steady)
		}
	})
}
