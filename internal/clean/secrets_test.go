package clean

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// madeUp is a random text of the given characters. The examples' secrets are made at run time, and their
// prefixes are put together from parts, so that no scanner takes this file for a leak.
func madeUp(random *rand.Rand, chars string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = chars[random.IntN(len(chars))]
	}
	return string(text)
}

// secretExamples has a § for each random value. Where want is empty, just the § is masked.
var secretExamples = []struct{ name, text, want string }{
	{name: "GitHub token", text: "with gh" + "p_§ set", want: "with *** set"},
	{name: "GitHub token in a name", text: "x_gh" + "s_§", want: "x_***"},
	{name: "GitHub app token", text: "gh" + "s_12_§.§.§", want: "***"},
	{name: "fine-grained token", text: "github_" + "pat_§_§", want: "***"},
	{name: "GitLab", text: "glp" + "at-§", want: "***"},
	{name: "AWS", text: "id AK" + "IA" + "ABCDEFGHIJKLMNOP.", want: "id ***."},
	{name: "Google", text: "AI" + "za§§", want: "***"},
	{name: "Slack token", text: "xo" + "xb-1234-§", want: "***"},
	{name: "Hugging Face", text: `line\nh` + "f_§§", want: `line\n***`},
	{name: "OpenAI", text: "s" + "k-proj-a_b-§_c", want: "***"},
	{name: "Stripe", text: "sk_" + "live_§", want: "***"},
	{name: "SendGrid", text: "S" + "G.§.§§", want: "***"},
	{name: "web token", text: "ey" + "J§.§.§ sent", want: "*** sent"},
	{name: "private key", text: "-----BEGIN RSA PRI" + "VATE KEY-----\n§\n§", want: "***"},
	{
		name: "private key with its end",
		text: "a -----BEGIN PRI" + `VATE KEY-----\n§\n-----END PRI` + "VATE KEY----- b",
		want: "a *** b",
	},

	{
		name: "Slack webhook",
		text: "hooks." + "slack.com/services/T0/B0/§ 404",
		want: "hooks.slack.com/services/*** 404",
	},
	{name: "Discord webhook", text: "https://discord.com/api/" + "webhooks/§"},
	{name: "password in an address", text: "postgres" + "://ci:§@db/test"},
	{name: "password with an at sign", text: "postgres" + "://ci:p@§@db/test", want: "postgres://ci:***@db/test"},
	{name: "password with a slash", text: "amqp" + "://ci:p/§@mq/test", want: "amqp://ci:***@mq/test"},
	{name: "password with no user", text: "redis" + "://:§@cache"},
	{name: "token as the user", text: "https://§@git.example/shop.git"},
	{name: "token as the user, with a password", text: "https://§:x@git.example", want: "https://***@git.example"},
	{name: "signed address", text: "GET https://blob/x?se=1&sig=§&sp=r"},
	{name: "S3 address", text: "?X-Amz-Signature=§&X-Amz-Security-Token=§"},
	{name: "key in a query", text: "GET /v1?key=§&page=2"},

	{name: "bearer", text: "Authorization: Bearer §"},
	{name: "bearer alone", text: "sent Bearer § twice"},
	{name: "header with no scheme", text: `"authorization": "§"`},
	{name: "header with a weak token", text: "Authorization: token hunter22", want: "Authorization: token ***"},
	{name: "Python header", text: "('Authorization', 'Basic §')"},
	{name: "Go header", text: "map[Authorization:[Basic §] X-Api-Key:[§]]"},
	{name: "Go header as source", text: `"X-Auth-Token":[]string{"§"}`},
	{name: "cookies", text: "Cookie: theme=dark; sid=§ was sent", want: "Cookie: theme=*** was sent"},
	{name: "session", text: "JSESSIONID=§"},

	{name: "curl", text: "curl -sS -u admin:§ https://shop.example"},
	{name: "curl over two lines", text: "curl \\\n --user 'admin:§'"},
	{name: "mysql", text: "mysql -uroot -p§ shop"},
	{name: "docker", text: "docker login -u ci -p § registry.example"},
	{name: "option", text: "mysql --password § shop"},
	{name: "option with a word", text: "run --password swordfish --fast", want: "run --password *** --fast"},

	{name: "assignment", text: "password=§ next"},
	{name: "weak password", text: "DB_PASSWORD=swordfish next", want: "DB_PASSWORD=*** next"},
	{name: "password with symbols", text: "password=p&§;! next", want: "password=*** next"},
	{name: "long name", text: "SECRET_KEY_BASE=§"},
	{name: "short name", text: "DB_PASS=§"},
	{name: "joined name", text: "PGPASSWORD=§"},
	{name: "camel case", text: "clientSecret: §,"},
	{name: "connection string", text: "Server=db;Pwd=§;Timeout=3"},
	{name: "Azure", text: "AccountKey=§;EndpointSuffix=example"},
	{name: "npmrc", text: "//registry.example/:_authToken=§"},
	{name: "YAML", text: "password: hunter22", want: "password: ***"},
	{name: "environment in a log", text: "  DB_PASSWORD: swordfish", want: "  DB_PASSWORD: ***"},
	{name: "JSON", text: `{"api_key": "§", "n": 1}`},
	{name: "JSON in JSON", text: `body: "{\"password\":\"§\"}"`},
	{name: "escaped quote", text: `password="a\"§" b`, want: `password="***" b`},
	{name: "passphrase", text: `password="my dog §" b`, want: `password="***" b`},
	{name: "Python bytes", text: "password=b'§'"},
	{name: "Python environment", text: "environ({'SIGNING_KEY': '§'}); env['TOKEN'] = '§'"},
	{name: "Ruby hash", text: `{"secret"=>"§"}`},
	{name: "comparison", text: "assert token == '§'"},
	{name: "XML element", text: "<password>§</password>"},
	{name: "XML setting", text: `<add key="ApiKey" value="§"/>`},
	{name: "test's parameter", text: "test_login[password=§]"},
}

func TestSecretsAreMasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, example := range secretExamples {
		want := example.want
		if want == "" {
			want = strings.ReplaceAll(example.text, "§", mask)
		}
		for _, chars := range []string{letterChars + digitChars, "0123456789abcdef"} {
			text := strings.ReplaceAll(example.text, "§", madeUp(random, chars, 24))
			if got := Secrets(text); got != want {
				t.Errorf("%s: %q gave %q, want %q", example.name, text, got, want)
			}
		}
		if again := Secrets(want); again != want {
			t.Errorf("%s: masking %q again gave %q", example.name, want, again)
		}
	}
}

var plainExamples = []string{
	"SyntaxError: Unexpected token: identifier",
	"Unexpected token: 'getUserById'",
	"expected token=SEMICOLON, got uint32_t",
	"expected token but got EOF at http://host:8080/a@b",
	"validation failed for password: required",
	"password: too_short",
	"Password: must be at least 12 characters",
	`{"password": "required", "secret": null}`,
	"MISSING_PASSWORD: please give one",
	"test_reset_password: AssertionError",
	"the --password option is deprecated",
	"usage: login --password <password> --token TOKEN_FILE",
	"docker login --password-stdin registry.example",
	"connect(password=password, secret=self.secret, api_key=get_key())",
	"token = lexer.next()",
	"password=${{ secrets.DB }} API_KEY=$API_KEY GITHUB_TOKEN: ***",
	"PWD=/home/runner/work/shop/shop",
	"PASSWORD_FILE=/run/secrets/db",
	"password_length=12 max_tokens=100000000",
	"no such key: customer",
	"duplicate key: order-20260101-17",
	"KeyError: 'shipping_address_2'",
	"cache key: Linux-go-0f343b0931126a20f133d67c2b018a3b",
	"--- PASS: TestIssue123456 (0.00s)",
	"test auth::tests::rejects_sha256x2 ... ok",
	"token.rs:120:5: mismatched types",
	"authorization: permission denied",
	"Authorization: Bearer undefined",
	"Basic authentication is not supported",
	"cookie: expected one, got none",
	"ssh://git@git.example/shop.git",
	"postgres://ci:${PASSWORD}@db",
	"docker run -u 1000:1000 -p 8080:80 shop",
	"mysql -p shop",
	"curl -u admin https://shop.example | sort -u a:b",
	"task-runner-keeps-its-order-when-restarted-12345678",
	"sk-learn-compatible-estimator-checks",
	"test_asia_pacific",
	"-----BEGIN CERTIFICATE-----",
	"commit 0f343b0931126a20f133d67c2b018a3b1126a20f is not signed",
}

func TestPlainTextIsLeftWhole(t *testing.T) {
	for _, text := range plainExamples {
		if got := Secrets(text); got != text {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestALongSecretIsMaskedToItsEnd(t *testing.T) {
	long := madeUp(rand.New(rand.NewPCG(3, 4)), letterChars+digitChars, 3*lookAhead)
	for _, text := range []string{"password=§ end", "password='§' end", "token: § end", "Bearer § end"} {
		want := strings.ReplaceAll(text, "§", mask)
		if got := Secrets(strings.ReplaceAll(text, "§", long)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNearlyEveryGeneratedTokenLooksRandom(t *testing.T) {
	const tries = 2000
	random := rand.New(rand.NewPCG(5, 6))
	for _, chars := range []string{letterChars + digitChars, lowerChars + digitChars, "0123456789abcdef"} {
		missed := 0
		for range tries {
			if !LooksRandom(madeUp(random, chars, 24)) {
				missed++
			}
		}
		if missed > tries/100 {
			t.Errorf("%d of %d tokens of %s were taken for words", missed, tries, chars)
		}
	}
}

func BenchmarkSecrets(b *testing.B) {
	line := "2026-01-02T10:00:00.0000000Z tests/test_orders.py::test_total_with_discount[eur] PASSED [ 42%]"
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		Secrets(line)
	}
}
