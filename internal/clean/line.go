package clean

// Line cleans one line of a log as Message does, but keeps its indentation and its length.
func Line(text string) string {
	return masked(Secrets(printable(text, ' ')), assignmentShapes)
}
