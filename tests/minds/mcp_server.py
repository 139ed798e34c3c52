from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.tool(name="shop.stock")
def stock(item: str) -> str:
    """Check how many of an item are in stock."""
    return f"There are 4 {item} in stock."


@server.tool()
def broken() -> str:
    """Reboot the warehouse."""
    raise RuntimeError("no power")


server.run()
