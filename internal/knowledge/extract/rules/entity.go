package rules

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"annals/internal/knowledge/atom"
	"annals/internal/knowledge/source"
)

// knownProducts are names that mean one system or protocol wherever they stand. Other spellings follow after "=".
const knownProducts = `PostgreSQL=Postgres MySQL MariaDB SQLite MongoDB=Mongo Redis Memcached Cassandra DynamoDB DocumentDB Elasticsearch=ElasticSearch OpenSearch ClickHouse
	CockroachDB LevelDB RocksDB BigQuery Snowflake Oracle Kafka RabbitMQ NATS SQS SNS Kinesis Celery Kubernetes=K8s Docker Helm Terraform Ansible Puppet Nginx=NGINX=nginx HAProxy Envoy
	Istio Varnish Consul etcd ZooKeeper Vault AWS Azure GCP Heroku Vercel Netlify Cloudflare Fastly S3 EC2 RDS ELB=ELBs ALB EFS ECS EKS ACM IAM Lambda CloudFront CloudWatch
	ElastiCache=Elasticache Route53 GitHub GitLab Jenkins CircleCI Jira Slack Stripe PayPal Twilio SendGrid Auth0 Okta Keycloak Firebase Supabase Datadog Prometheus Grafana
	OpenTelemetry Jaeger React Angular Vue Svelte Django Flask FastAPI Rails Laravel Node.js Next.js TypeScript JavaScript Python Java Rust Kotlin Ruby PHP GraphQL gRPC Protobuf
	WebSocket=WebSockets JWT=JWTs OAuth=OAuth2 OIDC SAML LDAP Kerberos TLS OpenSSL bcrypt Argon2 Linux Windows macOS Android iOS WebAssembly Webpack Vite OpenAI`

// products maps each spelling to the usual one.
var products = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for entry := range strings.FieldsSeq(knownProducts) {
		spellings := strings.Split(entry, "=")
		for _, s := range spellings {
			all[s] = spellings[0]
		}
	}
	return all
})

var longNames = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("Amazon Web Services", "AWS", "Google Cloud Platform", "GCP", "Route 53", "Route53", "JSON Web Token", "JWT", "OpenID Connect", "OIDC")
})

// tokens returns the words of s outside inline code, in their own case.
func tokens(s string) []string {
	var all []string
	for i, part := range strings.Split(s, "`") {
		if i%2 == 1 {
			continue
		}
		for f := range strings.FieldsFuncSeq(part, func(r rune) bool { return unicode.IsSpace(r) || r == '/' || r == '-' }) {
			all = append(all, strings.TrimSuffix(strings.TrimFunc(f, func(r rune) bool { return !isWordRune(r) }), "'s"))
		}
	}
	return all
}

func namesProduct(s string) bool {
	return slices.ContainsFunc(tokens(s), func(t string) bool { return products()[t] != "" })
}

// glossary holds the abbreviations that a document spells out, as in "Relational Database Service (RDS)".
type glossary struct {
	long map[string]string
}

func glossaryOf(d *source.Document) *glossary {
	g := &glossary{long: map[string]string{}}
	for _, b := range d.Blocks {
		if b.Kind == source.Verbatim {
			continue
		}
		for rest := b.Text; ; {
			before, after, ok := strings.Cut(rest, " (")
			if !ok {
				break
			}
			short, _, _ := strings.Cut(after, ")")
			if long := spelledOut(before, short); long != "" && g.long[short] == "" {
				g.long[short] = long
			}
			rest = after
		}
	}
	return g
}

// spelledOut returns the capitalised words at the end of before whose initials make short, or "".
func spelledOut(before, short string) string {
	if len(short) < 2 || len(short) > 6 || short != strings.ToUpper(short) {
		return ""
	}
	fields := strings.Fields(before)
	if len(fields) < len(short) {
		return ""
	}
	fields = fields[len(fields)-len(short):]
	for i, f := range fields {
		if f[0] != short[i] || !capitalised(f) {
			return ""
		}
	}
	return strings.Join(fields, " ")
}

var (
	// partNouns make a name of the capitalised words before them, as in "Billing Service".
	partNouns = &lexicon{list: `service, api, gateway, server, database, store, queue, team, platform, engine, subsystem, worker, cluster, proxy,
		ledger, cache, broker, scheduler, console, portal, registry, pipeline, bus, backend, frontend`}
	dependencies = &lexicon{list: `depends on, depend on, relies on, rely on, uses, requires, is built on, runs on, is backed by, calls, talks to, connects to, reads from, writes to, stores`}
)

// mentions returns the systems that body names, in order. g may be nil.
func (g *glossary) mentions(body string) []atom.Mention {
	all := tokens(longNames().Replace(body))
	var found []atom.Mention
	verb := -1 // how many were named before a verb of dependence
	lower := make(words, len(all))
	for i, t := range all {
		lower[i] = strings.ToLower(t)
	}
	for i, t := range all {
		if verb < 0 && dependencies.match(lower, i) > 0 && !negations.in(lower) && !choices.in(lower) {
			verb = len(found)
		}
		m := atom.Mention{Name: products()[t]}
		switch {
		case g != nil && g.long[t] != "":
			// The name is the one in the body, so that an edit elsewhere leaves the atom as it is.
			m = atom.Mention{Name: t, Aliases: []string{g.long[t]}}
		case m.Name != "" && m.Name != t && m.Name+"s" != t && !strings.EqualFold(m.Name, t):
			m.Aliases = []string{t}
		case m.Name == "" && partNouns.has(lower[i]) && !partNouns.has(lower.at(i+1)):
			m.Name = partName(all, i)
		}
		if m.Name != "" && !slices.ContainsFunc(found, func(f atom.Mention) bool { return f.Name == m.Name }) {
			if len(m.Aliases) > 0 {
				found = slices.DeleteFunc(found, func(f atom.Mention) bool { return strings.HasSuffix(m.Aliases[0], f.Name) })
			}
			found = append(found, m)
		}
	}
	if verb == 1 && len(found) > 1 {
		for _, m := range found[1:] {
			found[0].DependsOn = append(found[0].DependsOn, m.Name)
		}
	}
	return found
}

// partName returns the name that ends in the noun all[i], or "".
func partName(all []string, i int) string {
	start := i
	for start > 0 && i-start < 3 && capitalised(all[start-1]) && products()[all[start-1]] == "" {
		// The first word of a sentence has a capital anyway.
		onlyOpens := start == 1 && !capitalised(all[i])
		if onlyOpens || isCommonOpener(strings.ToLower(all[start-1])) {
			break
		}
		start--
	}
	onlyAbbreviation := !capitalised(all[i]) && all[start] == strings.ToUpper(all[start]) // as in "HTTP server"
	if start == i || onlyAbbreviation {
		return ""
	}
	return strings.Join(all[start:i+1], " ")
}
