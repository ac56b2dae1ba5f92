package rules

import "strings"

var (
	pronouns = &lexicon{list: `it, which, so its, they, this, these, those, that, such, its, their, he, she, it's, they're, otherwise, then, doing so, if so, if not, both, each of these,
		all of these, the same, the other, the rest, either, neither, for example, for instance, if it, if they, if this, when it, when this, in this, in that, in these, in such,
		to do this, to do so, if specified it, thus it`}
	// selfEvident openings look like those of pronouns, but point to nothing or to the project itself.
	selfEvident = &lexicon{list: `it shall be possible, it must be possible, it should be possible, it will be possible, it shall not be possible, it must not be possible,
		it should not be possible, it is required, it is necessary, it is possible, it is recommended, it is essential, it is mandatory, it is important, it should be easy,
		it is desirable, it was decided, it is unclear, it is not clear, this adr, this rfc, this system, this project, this product, this application, this software, this library, this package,
		this module, this tool, this service, this repository, this app, this program, this crate, this plugin, this specification, this proposal`}
	objectPronouns = &lexicon{list: `this, these, them, it, that, those`}
	// pairs are pronouns only when a verb follows at once.
	pairs = &lexicon{list: `both, either, neither`}
	// pointers refer to something that a reader of the atom does not have.
	pointers = &lexicon{list: `this example, the example, as follows, the following, like this, like so, here, the previous, the former, the latter, aforementioned,
		this case, that case, this section, next section, previous section, this figure, this table, this diagram, this approach, this way, this option, this method,
		this function, this flag, this field, this pr, this issue, this problem, this purpose, such approach, such an approach, such cases, such issues,
		thanks to that, thanks of that, because of that, for the same, for that at, as described earlier, mentioned earlier, so annotated, so marked, do so, doing so`}
	// sequels open a sentence that only carries on from the one before.
	sequels = &lexicon{list: `related to, after that, with that, for that, from there, following, reason, primary reason, rationale, exception, another, next, at this point, as above, e g, i e`}
	// clauseWords join clauses, and a pronoun in one may refer to the other.
	clauseWords = &lexicon{list: `and, or, but, to, before, after, if, when, that, which, so, because, unless, once, until, while`}
)

// pointsAway reports whether w refers to another place in its document.
func pointsAway(w words) bool {
	for i, word := range w {
		if word != "above" && word != "below" {
			continue
		}
		next := w.at(i + 1)
		compares := hasDigit(next) || next == codeWord || next == "zero" || articles.has(next) // "above 80%", "below the limit"
		if !compares {
			return true
		}
	}
	return pointers.in(w) || sequels.opens(w) || w.last() == "that" || w.last() == "this"
}

// dangles reports whether w opens by pointing back, or has a pronoun with nothing that it could stand for.
func dangles(w words) bool {
	switch {
	case selfEvident.opens(w):
		return false
	case pronouns.opens(w):
		return !pairs.opens(w) || auxiliary.has(w.at(1))
	}
	for i, word := range w {
		switch {
		case word == "this" || word == "these":
			if !hasAntecedent(w, i) && selfEvident.match(w, i) == 0 {
				return true
			}
		case objectPronouns.has(word) && word != "that":
			personIsSubject := theAuthor.has(w[0]) || w[0] == "you"
			objectOfPerson := i < openingWords && personIsSubject
			if objectOfPerson || isBareObject(w, i) {
				return true
			}
		}
	}
	return false
}

// openingWords is how far into a sentence a pronoun is too early to refer to anything in it.
const openingWords = 6

// hasAntecedent reports whether a clause or some code, which the pronoun w[i] could stand for, comes before it.
func hasAntecedent(w words, i int) bool {
	if i < openingWords {
		return false
	}
	return clauseWords.in(w[:i-1]) || w.head(i).count(codeWord) > 0
}

// isBareObject reports whether the pronoun w[i] is the object of the first verb, as in "Servers must implement it".
// The subject is all that stands before it, and an object does not refer to that.
func isBareObject(w words, i int) bool {
	at, end := auxiliary.find(w.head(i))
	if at < 0 || w[i] == "those" || clauseWords.in(w[:i]) || verbAfter(w, end) != w[i-1] {
		return false
	}
	return !strings.HasPrefix(w[i-1], "make") // "make it easy to …"
}
