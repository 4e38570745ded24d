"""The dbt-duckdb plugin. In a profile: `plugins: [{module: dbclust.integrations.dbt}]`."""

from dbt.adapters.duckdb.plugins import BasePlugin

from ..binding.installation import add_macros, install_on
from ..core.session import Connection


class Plugin(BasePlugin):  # type: ignore[misc]
    def configure_connection(self, conn: Connection) -> None:
        self._prefix = install_on(conn)

    def configure_cursor(self, cursor: Connection) -> None:
        add_macros(cursor, self._prefix)
