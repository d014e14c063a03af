package tools

func init() {
	register(Tool{
		Name: "sanitizer",
		Signs: []Sign{
			cause(Test, `^SUMMARY: \w+Sanitizer: `),
		},
	})
}
