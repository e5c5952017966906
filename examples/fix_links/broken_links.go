// The helper of fix_links.loop. It prints a line for each link that leads to no file.
package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A link's target is in angle brackets, or else ends at the space before its title.
var link = regexp.MustCompile(`\]\(\s*(<[^>]*>|[^)\s]+)[^)]*\)`)

func main() {
	var arguments struct{ Folder string }
	if err := json.NewDecoder(os.Stdin).Decode(&arguments); err != nil {
		log.Fatal(err)
	}
	if err := filepath.WalkDir(arguments.Folder, check); err != nil {
		log.Fatal(err)
	}
}

func check(page string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() || filepath.Ext(page) != ".md" {
		return err
	}
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	for _, found := range link.FindAllSubmatch(text, -1) {
		target := strings.Trim(string(found[1]), "<>")
		if isBroken(page, target) {
			fmt.Printf("%s: %s\n", page, target)
		}
	}
	return nil
}

func isBroken(page, target string) bool {
	address, err := url.Parse(target)
	if err != nil {
		// A name such as 100%.md is no URL, and may still be a file's.
		address = &url.URL{Path: target}
	}
	leavesTheProject := address.Scheme != "" || address.Host != ""
	if leavesTheProject || address.Path == "" {
		return false
	}
	folder := filepath.Dir(page)
	if strings.HasPrefix(address.Path, "/") {
		folder = "."
	}
	_, err = os.Stat(filepath.Join(folder, address.Path))
	return err != nil
}
