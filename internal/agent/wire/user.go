package wire

import (
	"os"
	"path/filepath"
)

// User is the person whose own settings are meant.
type User struct {
	Home   string // "" if there is none
	Getenv func(string) string
}

// CurrentUser returns the user who runs this process.
func CurrentUser() User {
	home, _ := os.UserHomeDir() // without one, the agents' own variables may still say where
	return User{home, os.Getenv}
}

// folder is one of the user's folders: below the one that a variable names, or else below the usual one in their home.
type folder struct{ variable, usual, below string }

// of returns the folder's path, or "" if that cannot be told.
func (f folder) of(u User) string {
	base := filepath.Join(u.Home, f.usual)
	if f.variable != "" && u.Getenv(f.variable) != "" {
		base = u.Getenv(f.variable)
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, f.below)
}

// file returns what finds a file in the folder.
func (f folder) file(name string) func(User) string {
	f.below = filepath.Join(f.below, name)
	return f.of
}
