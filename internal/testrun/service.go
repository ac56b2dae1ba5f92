package testrun

import (
	"slices"
	"strconv"
	"strings"

	"annals/internal/text"
)

// A service is a server that programs are known to wait for.
type service struct {
	name        string
	first, last int    // its usual port, to the one that a second instance is usually given
	words       string // by which its clients show themselves
}

var services = [...]service{
	{"postgres", 5432, 5439, "postgres postgresql psql psycopg psycopg2 asyncpg pq pg pgx npgsql pgsql"},
	{"mysql", 3306, 3309, "mysql mysql2 mysqld mariadb pymysql"},
	{"redis", 6379, 6381, "redis ioredis valkey"},
	{"mongodb", 27017, 27019, "mongo mongodb mongoose pymongo"},
	{"docker", 2375, 2376, "docker"},
	{"rabbitmq", 5671, 5672, "rabbitmq amqp"},
	{"kafka", 9092, 9094, "kafka"},
	{"elasticsearch", 9200, 9201, "elasticsearch opensearch"},
	{"memcached", 11211, 11211, "memcached"},
	{"sql server", 1433, 1434, "mssql"},
	{"oracle", 1521, 1521, ""},
	{"cassandra", 9042, 9042, "cassandra"},
	{"cockroachdb", 26257, 26257, ""},
	{"etcd", 2379, 2379, "etcd"},
	{"nats", 4222, 4222, "nats"},
	{"localstack", 4566, 4566, "localstack"},
	{"temporal", 7233, 7233, ""},
	{"neo4j", 7687, 7687, "neo4j"},
	{"ollama", 11434, 11434, "ollama"},
	{"kubernetes", 6443, 6443, ""},
}

func serviceAt(port int) string {
	for _, s := range services {
		if s.first <= port && port <= s.last {
			return s.name
		}
	}
	return ""
}

// isWellKnown reports whether a port is one that somebody chose: a system's, a known server's, or
// a round number such as developers give their own. Any other is taken to be picked anew for each run.
func isWellKnown(port int) bool {
	const system, handChosen = 1024, 10000
	isRound := port%100 < 10 || port/10 == 808 || port%1111 == 0
	isRoundAndLow := isRound && port < handChosen
	isToolDefault := slices.Contains([]int{4317, 4318, 5173, 5174, 8443, 9090, 9229}, port)
	return port <= system+1 || isRoundAndLow || isToolDefault || serviceAt(port) != ""
}

func isUnreachable(message string) bool {
	lower := strings.ToLower(message)
	if !contains(lower, "refused", "connect", "reach") {
		return false
	}
	if contains(lower, "connection to ") && contains(lower, " refused") {
		return true
	}
	return contains(lower, "connection refused", "econnrefused", "connectionrefused", "connection_refused", "actively refused", "can't reach database server",
		"cannot connect to the docker daemon", "failed to connect to the docker api", "could not connect to server", "couldn't connect to server",
		"can't connect to mysql", "can't connect to local", "connect call failed")
}

var (
	hostAndPort = pattern{expr: `(?:([\w-]+(?:\.[\w-]+)*|\]|>):|\bport[ =:]+|', )(\d{2,5})\b`}
	remoteHost  = pattern{expr: `\b((?:[a-z][\w-]*\.)+(?:com|org|net|io|dev|cloud|internal))(?:[^\w./]|$)`}
)

// serviceIn names the service that a message could not reach. What the message does not say, the lines around it may.
func serviceIn(message, excerpt string) string {
	lines := slices.DeleteFunc(append([]string{message}, strings.Split(excerpt, "\n")...), quotedSource.matches)
	port := wellKnownPortIn(lines)
	name := serviceAt(port)
	if name == "" && port == 0 {
		name = clientIn(lines)
	}
	if name == "" && port != 0 {
		name = "port " + strconv.Itoa(port)
	}
	if host := remoteHost.match(message); host != nil {
		return strings.TrimPrefix(name+" at "+host[1], " at ")
	}
	return name
}

// wellKnownPortIn returns the first port that lines name, or 0 if there is none or it is ephemeral.
func wellKnownPortIn(lines []string) int {
	for _, line := range lines {
		if !isUnreachable(line) && !contains(line, "port", "localhost", "127.0.0.1") {
			continue
		}
		for _, m := range hostAndPort.regexp().FindAllStringSubmatch(line, -1) {
			isPlace := isSource(m[1]) || m[1] == "net" // a file's or a Node module's line
			isTime := m[1] != "" && strings.Trim(m[1], "0123456789T-") == ""
			if port := number(m[2]); !isPlace && !isTime && isWellKnown(port) {
				return port
			}
		}
	}
	return 0
}

func clientIn(lines []string) string {
	for _, line := range lines {
		words := text.LowerWords(line, "")
		for _, s := range services {
			if slices.ContainsFunc(strings.Fields(s.words), func(word string) bool { return slices.Contains(words, word) }) {
				return s.name
			}
		}
	}
	return ""
}
