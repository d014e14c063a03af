package joblog

// memory has what the rules made of the lines and commands that they have seen. One repository's logs repeat most of
// theirs. A nil memory keeps nothing.
type memory struct {
	signs map[string]lineSigns
	kinds map[string]Kind
}

func newMemory() *memory {
	return &memory{signs: map[string]lineSigns{}, kinds: map[string]Kind{}}
}

func (m *memory) signsOf(line string, finder *signFinder) lineSigns {
	if m == nil {
		return finder.find(line)
	}
	signs, known := m.signs[line]
	if !known {
		signs = finder.find(line)
		m.signs[line] = signs
	}
	return signs
}

func (m *memory) commandKind(command string) Kind {
	if m == nil {
		return commandKind(command)
	}
	kind, known := m.kinds[command]
	if !known {
		kind = commandKind(command)
		m.kinds[command] = kind
	}
	return kind
}
