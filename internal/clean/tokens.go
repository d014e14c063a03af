package clean

import "strings"

// token is a kind of credential that its issuer marks with a prefix, so that it can be known wherever it stands.
type token struct {
	prefixes []string // with their case
	body     *alphabet
	shortest int // of the body
	// wordlike is set if ordinary names can start with the prefix too. It must then begin a word,
	// and the body must look random.
	wordlike bool
}

var tokens = []token{
	// GitHub. An app's token may be a JSON Web Token, with dots.
	{prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, body: alphanumerics, shortest: 20},
	{prefixes: []string{"ghs_"}, body: dottedChars, shortest: 22, wordlike: true},
	{prefixes: []string{"github_pat_"}, body: nameChars, shortest: 30, wordlike: true},
	// GitLab.
	{prefixes: []string{"glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"}, body: dottedChars, shortest: 20},
	// AWS.
	{prefixes: []string{"AKIA", "ASIA"}, body: alphabetOf(upperChars + digitChars), shortest: 16},
	// Google.
	{prefixes: []string{"AIza"}, body: nameChars, shortest: 35},
	{prefixes: []string{"ya29.", "GOCSPX-"}, body: dottedChars, shortest: 20},
	// Slack.
	{prefixes: []string{"xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-"}, body: nameChars, shortest: 10},
	{prefixes: []string{"xapp-"}, body: nameChars, shortest: 20, wordlike: true},
	// PyPI, npm, Docker Hub, RubyGems and Hugging Face.
	{prefixes: []string{"pypi-Ag"}, body: nameChars, shortest: 40},
	{prefixes: []string{"npm_"}, body: alphanumerics, shortest: 36},
	{prefixes: []string{"dckr_pat_", "dckr_oat_"}, body: nameChars, shortest: 20},
	{prefixes: []string{"rubygems_", "hf_"}, body: alphanumerics, shortest: 30, wordlike: true},
	// OpenAI and Anthropic.
	{prefixes: []string{"sk-"}, body: nameChars, shortest: 24, wordlike: true},
	// Stripe.
	{prefixes: []string{"sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"}, body: alphanumerics, shortest: 16},
	// SendGrid.
	{prefixes: []string{"SG."}, body: dottedChars, shortest: 60, wordlike: true},
	// Vault, DigitalOcean, Shopify, Grafana, Sentry, Tailscale and age.
	{prefixes: []string{"hvs.", "hvb."}, body: nameChars, shortest: 24, wordlike: true},
	{prefixes: []string{"dop_v1_", "doo_v1_", "shpat_", "shpss_"}, body: alphanumerics, shortest: 30},
	{prefixes: []string{"glsa_", "glc_", "sntrys_", "sntryu_"}, body: encodedChars, shortest: 30, wordlike: true},
	{prefixes: []string{"tskey-", "AGE-SECRET-KEY-"}, body: nameChars, shortest: 20, wordlike: true},
}

func tokenShapes() []shape {
	shapes := []shape{
		{hint: "eyJ", find: findWebToken, certain: true},
		{hint: "-----BEGIN ", find: findPrivateKey, certain: true},
	}
	for _, t := range tokens {
		for _, prefix := range t.prefixes {
			find := func(text string, hint span) span { return t.find(text, hint, prefix) }
			shapes = append(shapes, shape{hint: prefix, find: find, certain: true})
		}
	}
	return shapes
}

func (t *token) find(text string, hint span, prefix string) span {
	if text[hint.start:hint.end] != prefix {
		return span{}
	}
	body := t.body.prefix(after(text, hint.end))
	if len(body) < t.shortest {
		return span{}
	}
	if t.wordlike && (!beginsWord(text, hint.start) || !LooksRandom(body)) {
		return span{}
	}
	return span{start: hint.start, end: t.body.run(text, hint.end).end}
}

// beginsWord reports whether no letter comes just before a place. That of an escape, as in \n, does not count.
func beginsWord(text string, place int) bool {
	if place == 0 || !letters[text[place-1]] {
		return true
	}
	return strings.HasSuffix(text[:place-1], `\`)
}

// findWebToken finds a JSON Web Token: Base64 parts with dots between, of which the first encodes a JSON object.
func findWebToken(text string, hint span) span {
	const shortestPart = 8
	if text[hint.start:hint.end] != "eyJ" {
		return span{}
	}
	header, rest, _ := strings.Cut(dottedChars.prefix(after(text, hint.end)), ".")
	isWhole := len(header) >= shortestPart && len(rest) >= shortestPart
	if !isWhole && len(header) < lookAhead {
		return span{}
	}
	return dottedChars.run(text, hint.start)
}

// findPrivateKey finds a key in PEM form, up to its closing line or else the end of the text.
func findPrivateKey(text string, hint span) span {
	const dashes = "-----"
	kind, _, _ := strings.Cut(after(text, hint.end), dashes)
	if !strings.Contains(kind, "PRIVATE KEY") {
		return span{}
	}
	closing := dashes + "END " + kind + dashes
	length := strings.Index(text[hint.start:], closing)
	if length < 0 {
		return span{start: hint.start, end: len(text)}
	}
	return span{start: hint.start, end: hint.start + length + len(closing)}
}
