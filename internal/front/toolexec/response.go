package toolexec

import (
	"go/version"
	"os/exec"
	"regexp"
	"strings"
)

// A quoting is a format of response files, which the go command uses for a command line that the system would find too long.
type quoting struct {
	word   *regexp.Regexp // one argument, as the go command writes it
	decode func(word string) string
	encode func(arg string) string
}

// byLines is the format before Go 1.27, with an argument on each line.
var byLines = &quoting{
	word:   regexp.MustCompile(`.*\n`),
	decode: strings.NewReplacer(`\\`, `\`, `\n`, "\n", "\r", "", "\n", "").Replace,
	encode: strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace,
}

// likeGCC is the format since. A word is made of pieces: quoted ones, escaped characters and plain ones.
var likeGCC = &quoting{
	word:   regexp.MustCompile(`(` + quotedPiece.String() + `|[^ \t\r\n])+`),
	decode: func(word string) string { return quotedPiece.ReplaceAllStringFunc(word, unquote) },
	encode: func(arg string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"` },
}

var quotedPiece = regexp.MustCompile(`"(\\(?s:.)|[^"\\])*"|'[^']*'|\\(?s:.)`)

func unquote(piece string) string {
	switch piece[0] {
	case '"':
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "").Replace(piece[1 : len(piece)-1])
	case '\'':
		return piece[1 : len(piece)-1]
	}
	return strings.TrimPrefix(piece[1:], "\n")
}

// longestCommandLine is the go command's own limit, in bytes, which is that of Windows less a margin.
const longestCommandLine = 30 << 10

// quotingOf returns the format that a tool reads.
func quotingOf(tool string) (*quoting, error) {
	older, err := predates(tool, "go1.27")
	if older {
		return byLines, err
	}
	return likeGCC, err
}

var releaseName = regexp.MustCompile(`go1\.\d+`)

// predates reports whether a tool is older than a release of Go.
func predates(tool, release string) (bool, error) {
	out, err := exec.Command(tool, "-V").Output()
	return version.Compare(string(releaseName.Find(out)), release) < 0, err
}

func (q *quoting) split(text []byte) (args []string) {
	for _, word := range q.word.FindAll(text, -1) {
		args = append(args, q.decode(string(word)))
	}
	return args
}

func (q *quoting) join(args []string) (text []byte) {
	for _, arg := range args {
		text = append(append(text, q.encode(arg)...), '\n')
	}
	return text
}
