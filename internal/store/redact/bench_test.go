package redact

import (
	"strconv"
	"strings"
	"testing"
)

const prose = "The API key is read once; auth fails when the token expires, and the password: never logged."

const buildLog = `2026-01-02T03:04:05Z INFO request done method=GET path=/api/v1/tasks status=200 key=9f86d081884c7d65
--- FAIL: TestRefreshToken (0.02s)
    auth_test.go:41: got 401, want 200 from http://127.0.0.1:8080/session
	at org.apache.commons.lang3.text.StrTokenizer.nextToken(StrTokenizer.java:637)
ok  	example.com/shop/internal/orders	0.412s	coverage: 81.0% of statements
`

func benchmarkText(b *testing.B, s string) {
	r := ForSharing(b.TempDir())
	b.SetBytes(int64(len(s)))
	for b.Loop() {
		r.Text(s)
	}
}

func BenchmarkLog(b *testing.B) { benchmarkText(b, strings.Repeat(buildLog, 2000)) }

func BenchmarkColouredLog(b *testing.B) {
	colours := strings.NewReplacer("INFO", "\x1b[32mINFO\x1b[0m", "FAIL", "\x1b[31;1mFAIL\x1b[0m", "ok ", "\x1b[32mok\x1b[0m ")
	benchmarkText(b, strings.Repeat(colours.Replace(buildLog), 2000))
}

func BenchmarkShort(b *testing.B) { benchmarkText(b, prose[:50]) }

// BenchmarkHostile shows linear time as the same speed at both sizes.
func BenchmarkHostile(b *testing.B) {
	units := []string{
		"key", "key=", "token=", `password="`, "password=$", "a://b:", "s.", "sk-", "curl -u ", "bearer ", "okta:1:",
		"<password>", "name: password ", "token ", "mysql -", "cookie:a=b;", "a:b@", "\x1b[0m", "&#1", "<b ", "/home/", "?sig=", "token|",
		"a,token\n", "(a,token)values(1,2),", "login(", "net user ", "密码：", "_auth=a:", "password for ",
		markerPrefix, pemBegin, "SK" + hex32, "AGE-SECRET-KEY-1" + strings.Repeat("Q", 58), "PASSWORD=x ", "key=" + opaque + " ",
	}
	for _, unit := range units {
		for _, size := range []int{1 << 16, 1 << 19} {
			b.Run(upTo(unit, 12)+"/"+strconv.Itoa(size), func(b *testing.B) {
				benchmarkText(b, strings.Repeat(unit, size/len(unit)))
			})
		}
	}
}

func BenchmarkEnvSecrets(b *testing.B) {
	files := map[string]string{".env": "PASSWORD=" + weak}
	for i := range 5000 {
		files["pkg"+strconv.Itoa(i%100)+"/file"+strconv.Itoa(i)] = ""
	}
	root := writeTree(b, files)
	for b.Loop() {
		EnvSecrets(root)
	}
}
