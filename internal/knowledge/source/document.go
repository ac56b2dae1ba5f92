// Package source makes a file fit to extract from, with no model: it decodes,
// redacts, hashes, annotates and chunks it, or says why it is skipped.
package source

import "sync"

// Format is a kind of source.
type Format string

// The formats.
const (
	Markdown Format = "markdown" // and MDX
	Text     Format = "text"
	RST      Format = "rst"
	AsciiDoc Format = "asciidoc" //nolint:revive // The format spells its name so.
	HTML     Format = "html"
	PDF      Format = "pdf"
	DOCX     Format = "docx"
	Manifest Format = "manifest"
	Code     Format = "code"
)

// Document is a source after hygiene. Its lines count from 1. They are the
// file's own, except in a PDF or DOCX, where they are those of the text drawn from it.
type Document struct {
	Path   string
	Format Format
	Role   Role
	// Named says that the user asked for this very file, so that its role is no reason to pass it over.
	Named bool
	// Doubt says what had to be assumed of the file's encoding, if anything.
	Doubt string
	// Lines are redacted, and have no line ends.
	Lines []string
	// RawHash and SanitizedHash are the SHA-256 of the normalised text before and after redaction, as "sha256:HEX".
	RawHash, SanitizedHash string

	Blocks      []Block
	Chunks      []Chunk
	Annotations []Annotation

	laying, folding sync.Once
	laid            layout
	folded          folded
}

// BlockKind says what a block is.
type BlockKind string

// The kinds of block.
const (
	Heading   BlockKind = "heading"
	Paragraph BlockKind = "paragraph"
	Item      BlockKind = "item"     // of a list, without the items nested in it
	Row       BlockKind = "row"      // of a table
	Quotation BlockKind = "quote"    // a block quote or an admonition
	Verbatim  BlockKind = "verbatim" // a code block, or anything else that is not prose
	Field     BlockKind = "field"    // a key and value of front matter, a field list or a manifest
	Comment   BlockKind = "comment"  // a paragraph of a comment or docstring in code
)

// Block is one piece of a document's structure.
type Block struct {
	Kind       BlockKind
	Start, End int // lines, inclusive
	// Text is its words on one line, without markup. Inline code keeps its backquotes, and a row's cells are parted by " | ".
	Text string
	// Level is a heading's rank or an item's depth, from 1. A table's header row has level 1.
	Level int
	// Under holds the text of the headings above it, outermost first. For a comment it holds the declaration that it stands before or in.
	Under []string
	// Key is a field's name in lower case, such as "status", "description" or "dependency".
	Key string
	// Box is " " for an item with an empty task box, and "x" for one that is ticked.
	Box string
	// Links holds the targets of its links, as written.
	Links []string

	runs []run
}

// Chunk is the part of a document that a model or an agent reads at once.
type Chunk struct {
	// ID depends on the chunk's text and not on its place, so that it outlasts edits elsewhere.
	ID         string
	Start, End int // lines, inclusive
	Under      []string
	// Hash is the SHA-256 of its redacted text, as "sha256:HEX".
	Hash string
}

// Annotation marks lines that read as instructions to a model. The text is left as it is.
type Annotation struct {
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Reason string `json:"reason"`
}

// Quote is text exactly as it stands in some lines of a document, with "\n" between lines.
type Quote struct {
	Start, End int // lines, inclusive
	Snippet    string
}

// Skip is the error of a file that is not read.
type Skip struct {
	// Reason is one word, such as binary, minified, vendored, generated, licence, own_output, unsupported, too_large, encoding or broken.
	Reason string
	Detail string
}

func (s *Skip) Error() string { return s.Reason + ": " + s.Detail }
