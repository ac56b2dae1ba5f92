package redact

import "testing"

func TestPathsNameNoHomeFolderOrLogin(t *testing.T) {
	r := &Redactor{machine: &machine{root: spellings("/data/kim/shop"), home: spellings("/data/kim"), login: "kim"}}
	for in, want := range map[string]string{
		`File "/data/kim/shop/app.py", line 3`:                `File "./app.py", line 3`,
		"cd /data/kim/shop && /data/kim/shop/check":           "cd . && ./check",
		"at f (file:///data/kim/shop/src/a.js:1:2)":           "at f (./src/a.js:1:2)",
		"open /data/kim/shop-old/a, in /data/kim.":            "open ~/shop-old/a, in ~.",
		"PATH=/bin:/data/kim/bin cc -I/data/kim/include":      "PATH=/bin:~/bin cc -I~/include",
		"\x1b[31m/data/kim/a\x1b[0m \\n/data/kim/b":           "\x1b[31m~/a\x1b[0m \\n~/b",
		"/Users/lee/src and /home/lee/a.py":                   "~/src and ~/a.py",
		`C:\Users\lee\a, "C:\\Users\\lee\\b", C:/Users/lee/c`: `~\a, "~\\b", ~/c`,
		"/tmp/pytest-of-kim/pytest-0 -home-kim-shop":          "/tmp/pytest-of-USER/pytest-0 -home-USER-shop",
		"kim@laptop:~$ id\nuid=1000(kim) gid=1000(kim)":       "USER@laptop:~$ id\nuid=1000(USER) gid=1000(USER)",
		"-rw-r--r-- 1 kim kim 12 a.txt":                       "-rw-r--r-- 1 USER USER 12 a.txt",
		`role "kim" does not exist`:                           `role "USER" does not exist`,
	} {
		if got := checkIdempotent(t, r, in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
	}
	for _, s := range []string{
		"/data/kimberly/a", "/backup/data/kim/a", "GET /home/settings/profile", "https://example.com/home/lee/a.html", "src/pages/home/hero/index.tsx",
		"/home/runner/work/a/a/x.go", "/Users/42/orders", "github.com/kim/shop", "ask kim, or kim@example.com today", "skim",
	} {
		if got := r.Text(s); got != s {
			t.Errorf("Text(%q) = %q", s, got)
		}
	}
}

func checkIdempotent(t *testing.T, r *Redactor, s string) string {
	t.Helper()
	got := r.Text(s)
	if again := r.Text(got); again != got {
		t.Errorf("Text(%q) = %q, and then %q", s, got, again)
	}
	return got
}

func TestOnlyARedactorForSharingChangesPaths(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	s := home + "/notes and /app/main.py"
	if got := ForSharing("/app").Text(s); got != "~/notes and /app/main.py" {
		t.Errorf("for sharing: %q", got)
	}
	if got := New().Text(s); got != s {
		t.Errorf("otherwise: %q", got)
	}
}

func FuzzPaths(f *testing.F) {
	f.Add(`/data/kim/shop/a C:\Users\lee\b kim@h:~ file:///home/lee/a.b`)
	r := &Redactor{machine: &machine{root: spellings("/data/kim/shop"), home: spellings("/data/kim"), login: "kim"}}
	f.Fuzz(func(t *testing.T, s string) { checkIdempotent(t, r, s) })
}
