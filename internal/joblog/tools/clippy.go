package tools

func init() {
	register(Tool{
		Name: "Clippy",
		Signs: []Sign{
			summary(Lint, `help: for further information visit https://rust-lang\.github\.io/rust-clippy`),
		},
	})
}
