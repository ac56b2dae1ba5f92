package text

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// stems remembers recent stems. Stemming is most of the cost of indexing, and most words recur.
var stems struct {
	sync.Mutex
	of map[string]string
}

const maxStems = 1 << 16

// stem returns the Porter2 stem of a lower-case English word, and any other word as it is.
func stem(word string) string {
	for i := range len(word) {
		if !isLower(word[i]) {
			return word
		}
	}
	stems.Lock()
	defer stems.Unlock()
	if known, ok := stems.of[word]; ok {
		return known
	}
	if stems.of == nil || len(stems.of) >= maxStems {
		stems.of = map[string]string{}
	}
	word = strings.Clone(word) // so that the cache does not hold on to a whole text
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	stems.of[word] = env.Current()
	return env.Current()
}

func isStopWord(word string) bool {
	switch word {
	case "a", "about", "also", "am", "an", "and", "are", "as", "at", "be", "been", "being", "but", "by",
		"can", "could", "did", "do", "does", "for", "from", "had", "has", "have", "he", "her", "here", "his", "how",
		"i", "if", "in", "into", "is", "it", "its", "me", "my", "of", "on", "or", "our", "s", "she", "should", "so",
		"t", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "to",
		"us", "was", "we", "were", "what", "when", "where", "which", "who", "why", "will", "with", "would", "you", "your":
		return true
	}
	return false
}
