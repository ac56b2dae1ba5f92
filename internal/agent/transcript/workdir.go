package transcript

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// This file infers the working folder for the agents that do not record it.

// errEnough ends a reading early.
var errEnough = errors.New("read enough")

// mentions is the absolute paths that a transcript's first calls name.
type mentions struct {
	folders []string // that were worked in, or hold a file that was read or edited
	words   []string // of commands, inputs and outputs, which may name anything
}

func mentionsOf(ctx context.Context, s Source) mentions {
	const maxCalls, maxWords = 50, 1000
	var m mentions
	calls := 0
	_, _, _ = s.Read(ctx, 0, maxHeadBytes, func(e Entry) error { // what was read until an error will do
		if e.Call == nil {
			return nil
		}
		m.folders = appendAbsolute(m.folders, e.Call.Dir)
		for _, read := range e.Call.Reads {
			m.folders = appendAbsolute(m.folders, filepath.Dir(read.Path))
		}
		for _, edit := range e.Call.Edits {
			m.folders = appendAbsolute(m.folders, filepath.Dir(edit.Path))
		}
		prose := e.Call.Command + " " + e.Call.Input
		if e.Call.Result != nil {
			prose += " " + e.Call.Result.Output
		}
		for word := range strings.FieldsFuncSeq(prose, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=;`, r) }) {
			if len(m.words) < maxWords {
				m.words = appendAbsolute(m.words, word)
			}
		}
		calls++
		if calls == maxCalls {
			return errEnough
		}
		return nil
	})
	return m
}

func appendAbsolute(paths []string, path string) []string {
	if filepath.IsAbs(path) {
		return append(paths, filepath.Clean(path))
	}
	return paths
}

// find returns the first path that fits, among those mentioned and the folders above them, or "".
func (m mentions) find(fits func(dir string) bool) string {
	for _, paths := range [][]string{m.folders, m.words} {
		for _, path := range paths {
			if dir := climb(path, fits); dir != "" {
				return dir
			}
		}
	}
	return ""
}

// common returns the deepest folder that holds all that were worked in, or "".
func (m mentions) common() string {
	if m.folders == nil {
		return ""
	}
	common := m.folders[0]
	for _, folder := range m.folders {
		common = climb(common, func(dir string) bool { return within(dir, folder) })
	}
	return common
}
