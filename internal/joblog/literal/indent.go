package literal

import "regexp/syntax"

// NeverIndented reports whether the expression is sure not to match a text that starts with a space.
func NeverIndented(expression string) bool {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return false
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || program.StartCond()&syntax.EmptyBeginText == 0 {
		return false
	}
	return !takesSpace(program, uint32(program.Start), map[uint32]bool{})
}

// takesSpace reports whether, from this instruction on, the program could read a space first, or match without reading.
func takesSpace(program *syntax.Prog, at uint32, visited map[uint32]bool) bool {
	if visited[at] {
		return false
	}
	visited[at] = true
	switch instruction := &program.Inst[at]; instruction.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return takesSpace(program, instruction.Out, visited) || takesSpace(program, instruction.Arg, visited)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return takesSpace(program, instruction.Out, visited)
	case syntax.InstRune, syntax.InstRune1:
		return instruction.MatchRune(' ')
	default:
		return true
	}
}
