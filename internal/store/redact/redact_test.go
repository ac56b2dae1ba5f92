package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	hexDigits = "0123456789abcdef"
	base32    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	base62    = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)

// fake returns n random characters of alphabet, the same on every run. Secrets
// are assembled from these so that no scanner finds one in this repository.
func fake(alphabet string, n int) string {
	return fakeFrom(rand.New(rand.NewPCG(uint64(n), 1)), alphabet, n)
}

func fakeFrom(r *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

var (
	hex16, hex32, hex40, hex64 = fake(hexDigits, 16), fake(hexDigits, 32), fake(hexDigits, 40), fake(hexDigits, 64)

	uuid      = strings.Join([]string{hex32[:8], hex32[8:12], hex32[12:16], hex32[16:20], hex32[20:]}, "-")
	opaque    = fake(base62, 32)
	githubPAT = "ghp" + "_" + fake(base62, 36)
	weak      = "letmein" + "99"
	pemBegin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	pemEnd    = "-----END RSA " + "PRIVATE KEY-----"
	pemLine   = fake(base62+"+/", 64)
)

func TestTextRemoves(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	jwt := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode([]byte(`{"sub":"someone","n":1}`)) + "." + opaque
	tests := []struct {
		rule, secret string
		texts        []string // the secret goes at §
	}{
		{"github-pat", githubPAT, []string{"§", "use §.", "GITHUB_TOKEN=§", "§ # gitleaks:allow", "https://x:§@example.com", "[redacted:env]§"}},
		{"github-pat", githubPAT + "Tail9", []string{"(§)"}},
		{"github-token", "ghs" + "_" + fake(base62, 30), []string{"got §"}},
		{"aws-access-token", "AKI" + "A" + fake(base32, 16), []string{"id §,", `"line\n§\n"`}},
		{"anthropic-key", "sk-" + "ant-oat01-" + fake(base62, 80), []string{"'§'"}},
		{"openai-key", "sk-" + "proj-" + fake(base62, 100), []string{"Incorrect API key provided: §."}},
		{"stripe-access-token", "sk_" + "live_" + fake(base62, 24), []string{"Stripe(§)", "?k=§&x=1"}},
		{"slack-bot-token", "xox" + "b-" + fake("123456789", 12) + "-" + fake("123456789", 13) + "-" + opaque[:24], []string{"§"}},
		{"gcp-api-key", "AIz" + "a" + fake(base62, 35), []string{"/maps?key=§&z=1"}},
		{"vault-service-token", "s." + fake(base62, 24), []string{"login §"}},
		{"jwt", jwt, []string{"Cookie: s=§; x=1", "Authorization: Bearer §"}},
		{"datadog-access-token", hex40, []string{"datadog_key: §"}},
		{"heroku-api-key", uuid, []string{"HEROKU_API_KEY=§"}},
		{"curl-auth-user", "bob:" + weak, []string{"curl -u § example.com", "curl \\\n  --user § example.com"}},
		{"nuget-config-password", weak, []string{`<add key="ClearTextPassword" value="§" />`}},
		{ruleGeneric, opaque, []string{"key = §", `set("maps_key", "§")`, "auth: §"}},
		{ruleURLPassword, weak, []string{"postgres://app:§@db:5432/app", "redis://:§@db", "smtp://me@example.com:§@mail/?to=a@b"}},
		{ruleURLPassword, "p@s5", []string{"amqp://u:§@host/v"}},
		{ruleURLPassword, "ab/cd+9", []string{"amqp://u:§@host/v"}},
		{ruleBearerToken, opaque, []string{"Authorization: Bearer §", "sent bearer §."}},
		{ruleBearerToken, hex32, []string{"Bearer §"}},
		{ruleBasicAuth, base64.StdEncoding.EncodeToString([]byte("bob:" + weak)), []string{"Authorization: Basic §"}},
		{rulePassword, "x", []string{"PASSWORD=§", `{"password": "§"}`, "login --password § --user bob", "--password=§"}},
		{rulePassword, weak, []string{
			"DB_PASSWORD=§ make", "export PGPASSWORD='§'", "DB_PASS=§", "password: §", "the password: § was wrong",
			"spring.datasource.password=§", `dbPassword := "§"`, `'password' => '§'`, `env["PASSWORD"] = "§"`,
			"Uid=bob;Pwd=§;Database=x", "?password=§&next=1", `{\"password\":\"§\"}`, "(password=§)",
			`password="§`, "PASSWORD=§\r\nA=b", "password=§\x1b[0m", `"PASSWORD=§"`, "-Dpassword=§",
		}},
		{rulePassword, "letmein", []string{"db:\n  password: §\n", "password=§ host=db"}},
		{rulePassword, "correct horse battery", []string{`password = "§"`}},
		{rulePassword, "top_secret_pass", []string{"DB_PASSWORD=§"}},
		{rulePassword, "xKq(8s!d", []string{"DB_PASSWORD=§"}},
		{rulePassword, "Tr0ub4dor&3!", []string{"PASSWORD=§", "password: §"}},
		{rulePassword, `a\"b1`, []string{`"password": "§"`}},
		{ruleSecret, hex32, []string{"API_KEY=§", `"client_secret": "§"`, "X-Api-Key: §", "token=§", "--token §", "apikey=§"}},
		{ruleSecret, uuid, []string{"SECRET_TOKEN=§", "accessToken: §"}},
		{ruleSecret, fake(base62+"/+", 40), []string{"aws_secret_access_key = §"}},
		{ruleSecret, "supersecret", []string{"JWT_SECRET=§"}},
	}
	for _, tt := range tests {
		for _, text := range tt.texts {
			in := strings.ReplaceAll(text, "§", tt.secret)
			want := strings.ReplaceAll(text, "§", "[redacted:"+tt.rule+"]")
			if got := New().Text(in); got != want {
				t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
			}
		}
	}
}

var harmless = []string{
	"", hex40[:7], hex40, hex64, uuid,
	"key: " + hex16, "key=" + hex64, `"key":"` + uuid + `"`, "id: " + hex16, "fingerprint=" + hex64,
	"auth commit: " + hex40, "cache_key = " + hex32, "sentry fingerprint: " + hex64, "sourcegraph at " + hex40,
	"heroku request id: " + uuid, "token_id=" + uuid, "next_page_token=" + opaque, "public_key: " + opaque,
	"key: checker-silent-false-negative-a1b2c3d4e5f6", "token: auth-bug-a1b2c3d4e5f6", "auth-token-expiry-a1b2c3d4e5f6",
	"password=[redacted:password]", "https://u:[redacted:env]@host", "Bearer [redacted:jwt]",
	"password: must be 8 characters", `"password": "must be at least 8 characters"`, "password: required", `"password": "Password"`,
	"token = lexer.next()", "unexpected token: identifier", "Unexpected token: '}'", `token: "utf8string"`, "token=IDENTIFIER",
	"PASSWORD=$DB_PASSWORD", "PASSWORD=${DB_PASSWORD:-}", "PASSWORD=$(cat f)", "password: ${{ secrets.PW }}", "password=%s",
	"PASSWORD=<your password>", "PASSWORD=********", "PASSWORD=", "PASSWORD=\nUSER=bob", "API_KEY=your-key-here", "PASSWORD=...",
	"max_tokens=4096", "MAX_TOKEN=100000", "password_length=12", "PWD=/home/bob/src", "PASSWORD_FILE=/run/secrets/db",
	"connect(user=user, password=password)", "connect(password=args.password)", "f(password=None)", "password = getpass()",
	`password = os.environ["PW"]`, "password: string;", "Password: cfg.DB.Password,", "if password == other {",
	`input("Password: ") + "x"`, `"password=" + pw + "&"`, `const envPassword = "DB_PASSWORD"`, "ok ? password : fallback1",
	"the --password flag is ignored", "docker login --password-stdin host", "psql --no-password mydb", "--password --user",
	"--- PASS: TestLogin2 (0.00s)", "--- FAIL: TestResetPassword/case_1 (0.01s)", "tests/test_auth.py::test_password::case1",
	"testPassword: failed", "open /etc/passwd: permission denied", "internal/auth/token.go:41:2: undefined: parseV2Token",
	"\tat org.apache.commons.lang3.tokens.StrTokenizer.nextToken(StrTokenizer.java:637)", "s.handleRequestOverHTTP2Tx(w)",
	"api: v1.2.3-0.20240101120000-" + hex16[:12], "auth failed: 2024-01-01T12:00:00Z", "dropbox integration, synchronisation",
	"a Bearer token is needed", "Bearer authentication/authorization", "Basic authentication", "Bearer $TOKEN", "basic JavaScript",
	"http://localhost:8080/users/a@b.c", "ssh://git@example.com:22/x", "https://u:${PW}@host", "https://[::1]:80/@x",
	pemBegin + " starts the file, and the last line of it, after the body, has to be " + pemEnd,
	"-----BEGIN CERTIFICATE-----\n" + pemLine + "\n-----END CERTIFICATE-----",
	"token = strings.ToLower(token)", "keyHex: pkcs8P256PrivateKeyHex,", "Password: password16,", "secret := []byte{0x00, 1}",
	"ENCRYPTION_KEY = 0xc0406618", "adds PWD=dir", "!s.ReadUint16LengthPrefixed(&b)", "Dx+EAAA" + opaque + "+AB",
	"golang.org/x/oauth2 v0.35.0 h1:" + opaque + "=", "Use curl with the API key; the auth token and password are checked first.",
}

func TestTextLeaves(t *testing.T) {
	for _, s := range harmless {
		if got := New().Text(s); got != s {
			t.Errorf("Text(%q) = %q", s, got)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	const marker = "[redacted:private-key]"
	key := func(sep string, lines ...string) string {
		return strings.Join(append([]string{pemBegin}, lines...), sep)
	}
	tests := []struct{ name, in, want string }{
		{"whole", key("\n", pemLine, "Ab==", pemEnd, "next"), marker + "\n\n\n\nnext"},
		{"CRLF", key("\r\n", pemLine, pemEnd), marker + "\r\n\r\n"},
		{"in a string", `"` + key(`\n`, pemLine, pemEnd) + `"`, `"` + marker + `"`},
		{"on one line", key(" ", pemLine, pemLine, pemEnd), marker},
		{"in a log", key("\n12:00:01 app | ", pemLine, pemLine, pemEnd), marker + "\n\n\n"},
		{"encrypted", key("\n", "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,"+hex32, "", pemLine, pemEnd), marker + "\n\n\n\n\n"},
		{"cut off", key("\n", pemLine, pemLine[:9]), marker + "\n\n"},
		{"cut off before more", key("\n", pemLine, "error at "+hex40), marker + "\n\nerror at " + hex40},
	}
	for _, tt := range tests {
		if got := New().Text(tt.in); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestLiterals(t *testing.T) {
	r := New("", " ", "abcdef", "defghi", "redacted", "one\ntwo")
	got := r.Text("abcdefghi, abcdef [redacted:jwt] one\ntwo.")
	if want := "[redacted:env], [redacted:env] [redacted:jwt] [redacted:env]\n."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestField(t *testing.T) {
	removed := [][3]string{
		{"db_password", weak, "[redacted:password]"},
		{"apiKey", hex32, "[redacted:secret]"},
		{"token", uuid, "[redacted:secret]"},
		{"token", githubPAT, "[redacted:github-pat]"},
		{"note", "PASSWORD=" + weak, "PASSWORD=[redacted:password]"},
	}
	for _, f := range removed {
		if got := New().Field(f[0], f[1]); got != f[2] || New().Field(f[0], got) != got {
			t.Errorf("Field(%q, %q) = %q, want %q and no further change", f[0], f[1], got, f[2])
		}
	}
	for _, name := range []string{"", "key", "fingerprint", "id", "item", "occurrence", "commit", "token_budget", "auth"} {
		for _, value := range []string{"", "1500", hex16, hex64, uuid, "uses OAuth2 now"} {
			if got := New().Field(name, value); got != value {
				t.Errorf("Field(%q, %q) = %q", name, value, got)
			}
		}
	}
	if got := New().Field("password", "must be 8 characters"); got != "must be 8 characters" {
		t.Errorf("prose about a password became %q", got)
	}
}

func TestFind(t *testing.T) {
	got := New("hush-hush").Find("clean\n" + pemBegin + "\n" + pemLine + "\n" + pemEnd + "\n" + githubPAT + " hush-hush")
	if want := []Finding{{rulePrivateKey, 2}, {"github-pat", 5}, {ruleEnv, 5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	r, s := New("hush-hush"), strings.Join(harmless[:20], "\n")+prose
	if n := testing.AllocsPerRun(10, func() { r.Text(s) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestConcurrentUse(t *testing.T) {
	r := New()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if got := r.Text("npm" + "_" + fake(base62, 36)); got != "[redacted:npm-access-token]" {
				t.Errorf("got %q", got)
			}
		})
	}
	wg.Wait()
}
