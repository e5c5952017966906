// The helper of fix_links.loop. It prints a line for each link that leads to no file.
package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
)

// A link with a colon leaves the project, and what follows a # is no part of the path.
var link = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)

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
		target := string(found[1])
		if _, err := os.Stat(filepath.Join(filepath.Dir(page), target)); err != nil {
			fmt.Printf("%s: %s\n", page, target)
		}
	}
	return nil
}
