package words

import "testing"

func TestWords(t *testing.T) {
	cases := []struct{ got, want string }{
		{got: Count(0, "run"), want: "0 runs"},
		{got: Count(1, "run"), want: "1 run"},
		{got: Count(12345, "miss"), want: "12,345 misses"},
		{got: Count(2, "retry"), want: "2 retries"},
		{got: Count(2, "day"), want: "2 days"},

		{got: Percent(0), want: "0%"},
		{got: Percent(1), want: "100%"},
		{got: Percent(0.5), want: "50.0%"},
		{got: Percent(1.25), want: "125.0%"},
		{got: Percent(0.9999), want: "99.99%"},
		{got: Percent(0.00002), want: "0.002%"},
		{got: Percent(1e-12), want: "0.000000%"},

		{got: Dollars(0), want: "$0"},
		{got: Dollars(0.002), want: "<$0.01"},
		{got: Dollars(4.2), want: "$4.20"},
		{got: Dollars(99.999), want: "$100"},
		{got: Dollars(1234.5), want: "$1,235"},

		{got: Change(0.254), want: "up 25%"},
		{got: Change(-0.03), want: "down 3%"},
		{got: Change(-0.004), want: "unchanged"},

		{got: Duration(0), want: "0s"},
		{got: Duration(4.24), want: "4.2s"},
		{got: Duration(12.4), want: "12s"},
		{got: Duration(59.6), want: "1m 00s"},
		{got: Duration(14*60 + 30), want: "14m 30s"},
		{got: Duration(47*3600 + 5*60), want: "47h 05m"},
		{got: Duration(52 * 3600), want: "2d 4h"},

		{got: List([]string{}, 2), want: ""},
		{got: List([]string{"a", "b"}, 2), want: "a, b"},
		{got: List([]string{"a", "b", "c"}, 2), want: "a, b and 1 more"},

		{got: Short("0123456789abcdef"), want: "0123456"},
		{got: Short("abc"), want: "abc"},
	}
	for _, c := range cases {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
