package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkPromises fails unless redacting s keeps its lines, is final, and agrees with Find.
func checkPromises(t *testing.T, r *Redactor, s string) string {
	t.Helper()
	got := r.Text(s)
	if strings.Count(got, "\n") != strings.Count(s, "\n") {
		t.Fatalf("Text(%q) = %q: lines changed", s, got)
	}
	if again := r.Text(got); again != got {
		t.Fatalf("Text(%q) = %q, and then %q", s, got, again)
	}
	if found := r.Find(s); (len(found) > 0) != (got != s) {
		t.Fatalf("Text(%q) = %q, but Find gives %v", s, got, found)
	}
	return got
}

func TestPlantedSecretsGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := append([]string{"\n", "\r\n", " ", `"`, `\`, "=", ":", "@", "://", "]", markerPrefix, "password", "key", "\xff", pemBegin}, harmless...)
	noise := func() (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	plants := []string{"ghp" + "_§", "DB_PASSWORD=§", "API_KEY=§", `"client_secret": "§"`, "https://bob:§@host", "Authorization: Bearer §", pemBegin + "\n§\n"}
	for range 3000 {
		secret := fakeFrom(random, base62, 36)
		s := noise() + "\n" + strings.ReplaceAll(plants[random.IntN(len(plants))], "§", secret) + " " + noise()
		if got := checkPromises(t, New(), s); strings.Contains(got, secret) {
			t.Fatalf("Text(%q) = %q", s, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, s := range harmless {
		f.Add(s, "password")
	}
	for _, shape := range slices.Concat(passwordShapes, tokenShapes) {
		f.Add(strings.ReplaceAll(shape, "§", opaque), "")
	}
	f.Add("PASSWORD="+weak+" a://b:c@d "+githubPAT+"\n"+pemBegin+"\n"+pemLine, "\nx")
	f.Fuzz(func(t *testing.T, s, other string) {
		r := New(other)
		checkPromises(t, r, s)
		if got := r.Field(other, s); strings.Count(got, "\n") != strings.Count(s, "\n") || r.Field(other, got) != got {
			t.Fatalf("Field(%q, %q) = %q", other, s, got)
		}
		for name, value := range dotenv(s) {
			secretsOf(name, value)
		}
	})
}
