package rules

func (r *reader) readManifest() {}
