package redact

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func writeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestEnvSecretsReadsValues(t *testing.T) {
	tests := []struct {
		text string
		want []string
	}{
		{"\ufeffexport DB_PASSWORD=" + weak + " # local\r\n", []string{weak}},
		{"# OLD_PASSWORD=gone1234\nA_SECRET = 'a #b 12'\nB_PASSWORD=a#b123", []string{"a #b 12", "a#b123"}},
		{`PASSWORD="ab\"cd12"`, []string{`ab"cd12`, `ab\"cd12`}},
		{"PASSWORD=\"" + weak + "\nMAPS_KEY=" + hex32, []string{weak, hex32}},
		{"PRIVATE_KEY=\"one\r\n" + pemLine + "\"\r\n", []string{"one\n" + pemLine, pemLine}},
		{"DATABASE_URL=postgres://app:" + weak + "@db/app", []string{weak}},
		{"STRIPE=" + opaque, []string{opaque}},
		{"PORT=3000\nNODE_ENV=production\nDEBUG=true\nHOST=db1.example.com\nAPI_URL=https://example.com/v1", nil},
		{"DB_PASSWORD=postgres\nSECRET=changeme\nAPI_KEY=your-api-key-here\nTOKEN=${OTHER}\nPASSWORD=\nURL=a://u:admin@h", nil},
		{"COMMIT=" + hex40 + "\nCLIENT_ID=" + opaque + "\nNEXT_PUBLIC_KEY=" + opaque + "\nKEY_FILE=./keys/dev1.pem", nil},
	}
	for _, tt := range tests {
		slices.Sort(tt.want)
		if got := EnvSecrets(writeTree(t, map[string]string{".env": tt.text})); !slices.Equal(got, tt.want) {
			t.Errorf("%q gives %q, want %q", tt.text, got, tt.want)
		}
	}
}

func TestEnvSecretsChoosesFiles(t *testing.T) {
	files := map[string]string{
		".env.local":          "PASSWORD=found-1",
		"apps/web/.env.local": "PASSWORD=found-2",
		"apps/web/src/.env":   "PASSWORD=too-deep-1",
		".env.example":        "PASSWORD=sample-123",
		"node_modules/.env":   "PASSWORD=foreign-1",
		".annals/.env":        "PASSWORD=hidden-1",
		"settings":            "PASSWORD=linked-1",
	}
	for i := range 2 * maxEnvFolders {
		files["a"+strconv.Itoa(i)+"/file"] = ""
	}
	root := writeTree(t, files)
	if err := os.Symlink("settings", filepath.Join(root, ".env")); err != nil {
		t.Log("no link:", err)
	}
	if got, want := EnvSecrets(root), []string{"found-1", "found-2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := EnvSecrets(filepath.Join(root, "absent")); got != nil {
		t.Errorf("a missing folder gives %q", got)
	}
}
