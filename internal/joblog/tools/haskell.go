package tools

func init() {
	register(Tool{
		Name: "Haskell",
		Signs: []Sign{
			diagnostic(`^\S+\.l?hs:[\d(:,)-]+: error`),
			cause(Dependency, `Could not resolve dependencies:$`),
			summary(Test, `^\d+ out of \d+ tests failed`),
		},
	})
}
