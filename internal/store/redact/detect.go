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
	{[]string{"pass", "pwd", "secret", "token", "key", "credential", "authorization"}, findNamedSecret},
}

const finderCount = len(shapes) + len(rules)

// detect appends to found what the shapes and rules find in s.
func detect(found []span, s string) []span {
	x := keywordIndex()
	var resume [finderCount]int
	for at := range len(s) - 1 {
		b := &x.buckets[bucketOf(s[at:])]
		if b.third&(1<<fold(byteAt(s, at+2))) == 0 {
			continue
		}
		for n := b.first; n != 0; n = x.keywords[n].next {
			if k := &x.keywords[n]; at >= resume[k.id] && hasPrefixFold(s[at:], k.text) {
				found, resume[k.id] = k.find(found, s, at)
			}
		}
	}
	return found
}

// An index tells from three bytes of text which keywords may start there.
type index struct {
	buckets  [32 * 32]bucket // by the first two bytes, folded
	keywords []keyword       // the first is unused, so that zero ends a chain
}

type bucket struct {
	third uint32 // the set of folded bytes that may come next
	first int32  // the head of a chain of keywords
}

type keyword struct {
	text string
	find finder
	id   int32 // of the finder, which several keywords may share
	next int32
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
	})
	return &theIndex
}

func (x *index) add(id int, keywords []string, find finder) {
	for _, text := range keywords {
		b := &x.buckets[bucketOf(text)]
		if len(text) > 2 {
			b.third |= 1 << fold(text[2])
		} else {
			b.third = ^uint32(0)
		}
		x.keywords = append(x.keywords, keyword{text, find, int32(id), b.first})
		b.first = int32(len(x.keywords) - 1)
	}
}
