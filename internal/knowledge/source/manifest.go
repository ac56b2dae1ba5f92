package source

func isManifest(string) bool { return false }
