package claim_test

import (
	"slices"
	"strings"
	"testing"

	"annals/internal/knowledge/claim"
)

func TestOf(t *testing.T) {
	for text, want := range map[string][]string{
		"The system uses JWT for authentication":              {"The system|uses JWT for authentication|definite|"},
		"In staging, uploads should not exceed 5 MB.":         {"uploads|should not exceed 5 MB|likely|In staging"},
		"The index may be rebuilt when the schema changes.":   {"The index|may be rebuilt|possible|when the schema changes"},
		"We might drop the XML feed.":                         {"We|might drop the XML feed|speculative|"},
		"Guests may not vote.":                                {"Guests|may not vote|definite|"},
		"Use tabs.":                                           {"we|Use tabs|definite|"},
		"The importer parses the feed.":                       {"The importer|parses the feed|definite|"},
		"Keys must be rotated and must not be shared.":        {"Keys|must be rotated|definite|", "Keys|must not be shared|definite|"},
		"Reads are cached; writes are queued.":                {"Reads|are cached|definite|", "writes|are queued|definite|"},
		"Jobs that are idle must be stopped.":                 {"Jobs that are idle|must be stopped|definite|"},
		"A is up. Bo is up. Cy is up. Di is up. Ed is up too": {"A|is up|definite|", "Bo|is up|definite|", "Cy|is up|definite|", "Di|is up|definite|"},
		"Which region is cheapest?":                           nil,
		"Payment gateway":                                     nil,
		"":                                                    nil,
	} {
		var got []string
		for _, c := range claim.Of(text) {
			got = append(got, strings.Join([]string{c.Subject, c.Predicate, c.Strength, c.Scope}, "|"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFingerprintFollowsMeaning(t *testing.T) {
	of := func(text string) string { return claim.Of(text)[0].Fingerprint }
	if of("The server must log requests.") != of("A server shall log the request") {
		t.Error("duplicates have two fingerprints")
	}
	if of("The server must log requests.") == of("The server must not log requests.") {
		t.Error("a denial has the fingerprint of what it denies")
	}
}

func TestAWordOfMeaningIsNeverMergedAway(t *testing.T) {
	for _, pair := range [][2]string{
		{"The limit is 30 seconds.", "The limit is 0.5 minutes."},
		{"The limit is 5 Mb.", "The limit is 5 MB."},
		{"The limit is 5 ms.", "The limit is 5 m."},
		{"The limit is 1.5.", "The limit is 15."},
		{"The floor is -5.", "The floor is 5."},
		{"The size must be > 5.", "The size must be >= 5."},
		{"The size must be != 5.", "The size must be = 5."},
		{"Clients use http.", "Clients use https."},
		{"It is written in C.", "It is written in C++."},
		{"Call `Close` first.", "Call `close` first."},
		{"Call `get_user` first.", "Call `get_users` first."},
		{"Plan A is the default.", "Plan is the default."},
		{"The report goes to Williams.", "The report goes to William."},
		{"The gateway calls the ledger.", "The ledger calls the gateway."},
		{"Copy from disk to tape.", "Copy from tape to disk."},
		{"The user must be notified.", "The user must notify."},
		{"All jobs are retried.", "Jobs are retried."},
		{"Only admins can read logs.", "Admins can only read logs."},
		{"Jobs must be retried.", "Jobs may be retried."},
		{"The queue is durable.", "The queue was durable."},
		{"The plan is ready.", "The plane is ready."},
		{"The cache is shared.", "The cache is shared?"},
		{"Save on exit and not on error.", "Save on error and not on exit."},
		{"The job must stop before the backup starts at noon.", "The job must stop at noon before the backup starts."},
		{"系统必须加密。", "系统不得加密。"},
	} {
		if p, _ := claim.Compare(requirement(pair[0]), requirement(pair[1])); p.Relation == claim.Duplicate {
			t.Errorf("merged %q and %q", pair[0], pair[1])
		}
	}
}

func TestKinds(t *testing.T) {
	const yes, no = "The export is encrypted.", "The export is not encrypted."
	for _, c := range []struct {
		a, b claim.Statement
		want claim.Relation
	}{
		{claim.Statement{Kind: "risk", Text: no}, claim.Statement{Kind: "risk", Text: no}, claim.Duplicate},
		{claim.Statement{Kind: "claim", Text: yes}, claim.Statement{Kind: "decision", Text: yes}, claim.Support},
		{claim.Statement{Kind: "claim", Text: yes}, claim.Statement{Kind: "decision", Text: no}, claim.Conflict},
		{claim.Statement{Kind: "claim", Text: yes}, claim.Statement{Kind: "risk", Text: no}, ""},
	} {
		if p, _ := claim.Compare(c.a, c.b); p.Relation != c.want {
			t.Errorf("%v and %v: got %q, want %q", c.a, c.b, p.Relation, c.want)
		}
	}
}

func TestAConflictGivesItsGrounds(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"Locks expire after 30 seconds.", "Locks expire after 2 minutes.", "high quantity 30 seconds against 2 minutes"},
		{"Keys have at least 8 bytes.", "Keys have at most 6 bytes.", "high quantity at least 8 bytes against at most 6 bytes"},
		{"A seat costs €9.", "A seat costs €12.", "high quantity €9 against €12"},
		{"Tracing is enabled.", "Tracing is disabled.", "high negation one denies what the other asserts"},
		{"Buckets are public.", "Buckets are private.", "high antonym public against private"},
		{"We use JWT for auth.", "We use sessions for auth.", "medium exclusive_choice JWT against sessions"},
	} {
		p, _ := claim.Compare(requirement(c.a), requirement(c.b))
		if got := p.Severity + " " + strings.Join(p.Reasons, ",") + " " + p.Explanation; got != c.want || p.A != 0 || p.B != 1 {
			t.Errorf("%q and %q: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestPlacesThatNameTheSubject(t *testing.T) {
	// A place is a document and its headings.
	at := func(place, text string) claim.Statement {
		parts := strings.Split(place, " > ")
		return claim.Statement{Kind: "claim", Text: text, Source: parts[0], Under: parts[1:]}
	}
	for _, c := range []struct {
		a, b, subject string
		conflict      bool
	}{
		{"README.md > Acme > Configuration", "docs/ops.md > Operations", "The request timeout", true},
		{"README.md > Overview", "README.md > Details", "The request timeout", true},
		{"README.md > Acme", "docs/ops.md > Operations", "The timeout", true},
		{"README.md > Acme API", "docs/ops.md > Payment service", "The session lifetime", false},
		{"services/mail/README.md", "", "The request timeout", true},
		{"a.md", "b.md", "The request timeout", true},
		{"services/mail/README.md", "services/chat/README.md", "The request timeout", false},
		{"ops.md > Staging", "ops.md > Production", "The request timeout", false},
		{"ops.md > Mail service", "ops.md > Chat service", "The request timeout", false},
		{"ops.md > Services > Mail", "ops.md > Services > Chat", "The request timeout", false},
		{"ops.md > `connect`", "ops.md > `read`", "The request timeout", false},
		{"ops.md > Connecting", "ops.md > Reading", "The default", false},
		{"docs/connect.md", "docs/read.md", "The default", false},
		{"docs/v1/api.md", "docs/v2/api.md", "The request timeout", false},
		{"mail.go > Send", "mail.go > Fetch", "The request timeout", false},
	} {
		p, _ := claim.Compare(at(c.a, c.subject+" is 5 seconds."), at(c.b, c.subject+" is 9 seconds."))
		if got := p.Relation == claim.Conflict; got != c.conflict {
			t.Errorf("%s at %q and %q: conflict is %v", c.subject, c.a, c.b, got)
		}
	}
}
