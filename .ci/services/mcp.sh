# shellcheck shell=bash
# Real MCP servers of both eras of the protocol, and its conformance suite.

# shellcheck source=.ci/services/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

# After install_tools, whose folder it adds them to.
install_mcp_servers() {
    _ci_install_once mcp-old _ci_from_npm \
        @modelcontextprotocol/server-everything@2026.8.31 \
        @modelcontextprotocol/server-filesystem@2026.8.31 \
        @modelcontextprotocol/conformance@0.2.0-alpha.12 || return
    _ci_install_once mcp-new _ci_from_pip mcp-server-git==2026.10.19 || return

    _ci_offer mcp-old/node_modules/.bin \
        mcp-server-everything mcp-server-filesystem conformance || return
    _ci_offer mcp-new/bin mcp-server-git
}
