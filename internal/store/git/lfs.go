package git

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// MaxLFSPointerBytes is the size of the largest pointer that Git LFS allows.
const MaxLFSPointerBytes = 1024

// LFSPointer returns the SHA-256 that content names, if it is the stand-in that Git LFS commits in a file's place.
func LFSPointer(content []byte) (oid string, ok bool) {
	if len(content) > MaxLFSPointerBytes || !bytes.HasPrefix(content, []byte("version https://git-lfs.")) {
		return "", false
	}
	_, rest, _ := strings.Cut(string(content), "\noid sha256:")
	oid, _, _ = strings.Cut(rest, "\n")
	oid = strings.TrimSpace(oid)
	return oid, len(oid) == 2*sha256.Size && IsID(oid)
}

// ResolveLFS returns what a pointer stands for, if this clone has fetched it. Any other content is returned as it is.
func (r Repo) ResolveLFS(content []byte) []byte {
	oid, ok := LFSPointer(content)
	if !ok {
		return content
	}
	object, err := os.ReadFile(filepath.Join(r.CommonDir, "lfs", "objects", oid[:2], oid[2:4], oid))
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(object)) != oid {
		return content
	}
	return object
}
