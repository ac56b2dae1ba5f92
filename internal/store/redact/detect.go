package redact

import "sync"

// A finder looks around s[at], where one of its keywords starts, and appends the
// secrets there to found. It is not called again for a keyword before resume,
// which is how a finder that reads far stays linear.
type finder func(found []span, s string, at int) (_ []span, resume int)

// shapes are the secrets that are parsed by hand.
var shapes = [...]struct {
	keywords []string
	find     finder
}{
	{[]string{"-----begin"}, findPrivateKey},
	{[]string{"://"}, findURLPassword},
	{[]string{"bearer "}, findBearerToken},
	{[]string{"basic "}, findBasicAuth},
	{[]string{"authorization"}, findAuthorization},
	{[]string{"cookie"}, findCookies},
	{[]string{"sig=", "signature=", "code=", "hmac=", "ticket=", "sessid=", "sessionid="}, findSignature},
	{[]string{"identified "}, findSQLPassword},
	{[]string{":5432:"}, findPgpass},
	{[]string{"--password-stdin", "--with-token", "chpasswd", "sudo -s"}, findPipedPassword},
	{[]string{"htpasswd "}, findHtpasswd},
	{[]string{"auth(", "auth=(", "credential", "login(", "connect(", "connection(", "pdo("}, findLoginArguments},
	{[]string{"net use", "rabbitmqctl ", "vault login ", "convertto-securestring "}, findPositionalPassword},
	{otherLanguages, findForeignPassword},
	{[]string{"_auth=", "credentials"}, findUserAndPassword},
	{[]string{"_pat", "psk", "_psw", "salt", "pass", "pw", "secret", "token", "key", "credential", "authorization", "masterauth"}, findNamedSecret},
}

const finderCount = len(rules) + len(shapes) + len(passwordOptions)

// detect appends to found what the shapes and rules find in s.
func detect(found []span, s string) []span {
	x := keywordIndex()
	var resume [finderCount]int
	for at := x.next(s, 0); at < len(s)-1; at = x.next(s, at+1) {
		for n := x.first[bucketOf(s[at:])]; n != 0; n = x.keywords[n].next {
			if k := &x.keywords[n]; at >= resume[k.id] && k.isAt(s, at) {
				found, resume[k.id] = k.find(found, s, at)
			}
		}
	}
	return findBareUserinfo(found, s)
}

// An index tells from four bytes of text which keywords may start there. Its arrays go by the first two bytes, folded.
type index struct {
	// following is two sets of folded bytes: those that may come third, and above them those that may come fourth.
	following [buckets]uint64
	first     [buckets]int32 // the head of a chain of keywords
	keywords  []keyword      // the first is unused, so that zero ends a chain
}

const buckets = 32 * 32

// next returns the first place from s[at] on where a keyword may start. Most of redaction's time is spent here.
func (x *index) next(s string, at int) int {
	if at+3 >= len(s) {
		return at
	}
	a, b, c := fold(s[at]), fold(s[at+1]), fold(s[at+2])
	for i, fourth := range []byte(s[at+3:]) {
		d := fold(fourth)
		sets := x.following[(a<<5|b)%buckets]
		if (sets>>(c&63))&(sets>>((32+d)&63))&1 != 0 {
			return at + i
		}
		a, b, c = b, c, d
	}
	return len(s) - 3
}

type keyword struct {
	text string
	find finder
	id   int32 // of the finder, which several keywords may share
	next int32
}

func (k *keyword) isAt(s string, at int) bool {
	last := len(k.text) - 1
	return fold(byteAt(s, at+last)) == fold(k.text[last]) && hasPrefixFold(s[at:], k.text)
}

// fold maps a byte to five bits, the same for both cases of a letter.
func fold(b byte) uint { return uint(b & 31) }

func bucketOf(s string) uint { return fold(s[0])<<5 | fold(s[1]) }

var (
	indexOnce sync.Once
	theIndex  index
)

func keywordIndex() *index {
	indexOnce.Do(func() {
		theIndex.keywords = make([]keyword, 1, 2*finderCount)
		// A chain is walked from its newest keyword, and earlier rules go first.
		for i := len(rules) - 1; i >= 0; i-- {
			theIndex.add(i, rules[i].keywords, rules[i].find)
		}
		for i, shape := range shapes {
			theIndex.add(len(rules)+i, shape.keywords, shape.find)
		}
		for i := range passwordOptions {
			o := &passwordOptions[i]
			theIndex.add(len(rules)+len(shapes)+i, []string{o.program}, o.find)
		}
	})
	return &theIndex
}

func (x *index) add(id int, keywords []string, find finder) {
	for _, text := range keywords {
		b := bucketOf(text)
		x.following[b] |= setAt(text, 2) | setAt(text, 3)<<32
		x.keywords = append(x.keywords, keyword{text, find, int32(id), x.first[b]})
		x.first[b] = int32(len(x.keywords) - 1)
	}
}

// setAt returns the set of folded bytes that may stand at a position of text which begins with a keyword.
func setAt(keyword string, i int) uint64 {
	if i >= len(keyword) {
		return 1<<32 - 1
	}
	return 1 << fold(keyword[i])
}
