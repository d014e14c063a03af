package headroom

// optional is nil for an empty text.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func orZero[T any](value *T) T {
	if value == nil {
		var zero T
		return zero
	}
	return *value
}

// isTrue reports whether a flag is known to be set.
func isTrue(flag *bool) bool {
	return flag != nil && *flag
}

// isFalse reports whether a flag is known not to be set.
func isFalse(flag *bool) bool {
	return flag != nil && !*flag
}
