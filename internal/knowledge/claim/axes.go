package claim

import "strings"

// axis is a set of words of which one at most can hold. Words at one pole mean the same.
type axis struct {
	kind axisKind
	// topic is the sense of the noun for what a choice is a choice of, such as "database".
	topic string
	// alone says that a project has just one, even where no purpose is named.
	alone bool
}

type axisKind uint8

const (
	opposite axisKind = iota + 1 // such as stateless and stateful
	choice                       // products and techniques that compete for one job
)

// isChoice reports whether w is a product or technique that competes with others.
func (w *word) isChoice() bool { return w.axis != nil && w.axis.kind == choice }

// In these tables a line or a semicolon ends an axis, and a slash joins words at one pole.
const (
	opposites = `synchronous/synchronously/sync asynchronous/asynchronously/async; automatic/automatically/automated manual/manually/by_hand
		public/publicly private/privately; stateless stateful; mutable immutable; ascending descending; true false
		encrypted plaintext/plain_text/cleartext/unencrypted; read-only writable/read-write/editable; case-sensitive case-insensitive
		visible hidden/invisible; permanent/permanently temporary/temporarily; opt-in opt-out; blocking non-blocking
		sequential/sequentially/serially parallel/concurrently/simultaneously; lazily eagerly; big-endian little-endian
		uppercase/upper-case lowercase/lower-case; inclusive exclusive; server-side client-side; centralized decentralized
		single-threaded multi-threaded/multithreaded; single-tenant multi-tenant; implicitly explicitly; statically dynamically`
	// A choice starts with its topic, and a star marks that a project has one alone.
	choices = `authentication* jwt/json_web_token/json_web_tokens session/session_cookie/session_cookies basic_auth api_key/api_keys kerberos
		database* postgresql/postgres mysql mariadb sqlite mongodb/mongo oracle dynamodb cassandra sql_server/mssql cockroachdb couchdb
		licence* mit apache-2.0/apache_license gpl/gplv3/gpl-3.0 agpl lgpl bsd/bsd-3-clause mpl/mpl-2.0 proprietary
		architecture* monolith/monolithic microservice; repository* monorepo polyrepo; indentation* tabs spaces
		cloud aws/amazon_web_services gcp/google_cloud azure heroku digitalocean on-premises/on-premise
		language golang rust python java kotlin ruby typescript javascript php scala elixir c# c++ swift
		framework react vue/vue.js angular svelte; framework django flask fastapi rails; api rest/restful graphql grpc soap
		manager* npm yarn pnpm; broker kafka rabbitmq sqs nats activemq; cache redis memcached; search elasticsearch solr opensearch
		ci jenkins github_actions circleci travis gitlab_ci buildkite concourse; infrastructure terraform pulumi cloudformation
		orchestration kubernetes/k8s nomad ecs; proxy nginx haproxy caddy traefik; bundler webpack vite rollup esbuild
		format json xml yaml toml csv protobuf pdf html; hash bcrypt argon2/argon2id scrypt pbkdf2 md5 sha-1/sha1 sha-256/sha256
		encoding utf-8 utf-16 latin-1 ascii; transport tcp udp; protocol http https; payment stripe paypal adyen braintree
		runner jest mocha vitest; tool maven gradle bazel; channel email sms fax phone; merge squash rebase`
)

func (l *lexicon) addAxes() {
	for kind, table := range []string{opposite: opposites, choice: choices} {
		for line := range strings.FieldsFuncSeq(table, func(r rune) bool { return r == '\n' || r == ';' }) {
			a := &axis{kind: axisKind(kind)}
			poles := strings.Fields(line)
			if a.kind == choice {
				topic, alone := strings.CutSuffix(poles[0], "*")
				a.topic, a.alone = stem(topic), alone
				poles = poles[1:]
			}
			for i, pole := range poles {
				words := strings.Split(pole, "/")
				l.each(strings.Join(words, " "), func(e *entry) {
					e.axis, e.pole = a, i
					if e.sense == "" {
						e.sense = stem(words[0])
					}
				})
			}
		}
	}
}
