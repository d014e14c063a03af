package testid

import (
	"regexp"
	"strconv"
	"strings"

	"almanac/internal/clean"
)

// Canonical is the id under which a test is stored, given the id that a runner or a person wrote.
// It is steady, and fit to show. Most ids are their own canonical form.
func (id ID) Canonical() ID {
	return ID(clean.Name(string(id.Steady())))
}

// Steady replaces the parts of an id that differ from one run of a test to the next, or from one system to
// another: memory addresses, temporary folders, ephemeral ports, web tokens and Windows path separators.
func (id ID) Steady() ID {
	const longestSearched = 4 * clean.MaxName // an id of this length is data, which would only be slow to search
	if len(id) > longestSearched {
		return id
	}
	text := string(id)
	if strings.Contains(text, "0x") {
		text = withoutAddresses(text)
	}
	if strings.Contains(text, "@") {
		text = withoutJavaHashes(text)
	}
	if strings.Contains(text, "Mock") {
		text = mockID.ReplaceAllString(text, "${1}"+elided)
	}
	if strings.Contains(text, "eyJ") {
		text = webToken.ReplaceAllString(text, "***")
	}
	if mayHaveLoopbackPort(text) {
		text = withoutEphemeralPorts(text)
	}
	if mayHaveTemporaryPath(text) {
		text = withoutTemporaryFolders(text)
	}
	if strings.Contains(text, `\`) {
		text = withForwardSlashes(text)
	}
	return ID(text)
}

// elided stands for a number that changes in every run.
const elided = "…"

// addressLabels match what a language prints before the address of an object.
const addressLabels = `<[^<]*?[ _]at[ _]` + // Python: <Buoy object at 0x...>
	`|<[A-Z][\w:]*: ?` + // Ruby and Objective-C: #<Buoy:0x...>
	`|\(\*[\w.\[\]]+\)\(` + // Go: (*Buoy)(0x...)
	`|\b(?:HASH|ARRAY|CODE|SCALAR|GLOB)\(` // Perl: HASH(0x...)

var (
	labelledAddress = regexp.MustCompile(`(` + addressLabels + `)0x[0-9a-fA-F]{6,16}\b`)
	hexNumber       = regexp.MustCompile(`0x[0-9a-fA-F]+`)

	javaLambda = regexp.MustCompile(`\$\$Lambda(?:\$\d+)?/(?:0x)?[0-9a-f…]+`)
	// javaHash matches what Object.toString gives, and one more character if it goes on as a host name would.
	javaHash = regexp.MustCompile(`((?:\b[A-Z][\w$]*;?|\[L[\w.$]+;)@)[0-9a-f]{5,8}\b([.-]\w)?`)
	mockID   = regexp.MustCompile(`(Mock [^<>]*id=')\d{6,}`)
	// webToken is here because a JSON Web Token that a test makes holds the time.
	webToken     = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?`)
	loopbackPort = regexp.MustCompile(`(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)`)
)

func withoutAddresses(text string) string {
	text = labelledAddress.ReplaceAllString(text, "${1}0x"+elided)
	return hexNumber.ReplaceAllStringFunc(text, func(number string) string {
		if isAddress(strings.TrimPrefix(number, "0x")) {
			return "0x" + elided
		}
		return number
	})
}

// isAddress reports whether hexadecimal digits with nothing to label them are an address rather than a constant.
// An address is as long as those of a 64-bit process, is aligned, and is not a round number or a mask.
func isAddress(digits string) bool {
	const (
		longestWritten  = 16
		shortest        = 11
		longest         = 12
		fewestDifferent = 5
		goHeapLength    = 10 // before Go 1.26, whose heap always starts at 0xc000000000
	)
	if len(digits) > longestWritten || digits != strings.ToLower(digits) {
		return false
	}
	digits = strings.TrimLeft(digits, "0")
	if len(digits) == goHeapLength {
		return strings.HasPrefix(digits, "c0")
	}
	if len(digits) < shortest || len(digits) > longest {
		return false
	}
	different := map[rune]bool{}
	for _, digit := range digits {
		different[digit] = true
	}
	isAligned := strings.ContainsAny(digits[len(digits)-1:], "048c")
	return isAligned && len(different) >= fewestDifferent
}

func withoutJavaHashes(text string) string {
	text = javaLambda.ReplaceAllLiteralString(text, "$$Lambda")
	return javaHash.ReplaceAllStringFunc(text, func(match string) string {
		parts := javaHash.FindStringSubmatch(match)
		if parts[2] != "" {
			return match
		}
		return parts[1] + elided
	})
}

func mayHaveLoopbackPort(text string) bool {
	return strings.Contains(text, "localhost:") || strings.Contains(text, ".0.0.") || strings.Contains(text, "]:")
}

// withoutEphemeralPorts elides the ports on this machine that the system hands out to whoever asks for any.
func withoutEphemeralPorts(text string) string {
	const (
		firstEphemeral = 32768
		highestPort    = 65535 // a favourite example, and no likelier than any other to be handed out
		grpcPort       = 50051 // the same
	)
	return loopbackPort.ReplaceAllStringFunc(text, func(match string) string {
		parts := loopbackPort.FindStringSubmatch(match)
		port, err := strconv.Atoi(parts[2])
		if err != nil || port < firstEphemeral || port >= highestPort || port == grpcPort {
			return match
		}
		return parts[1] + ":" + elided
	})
}
