"""The dbt-duckdb plugin. In a profile: `plugins: [{module: dbclust.integrations.dbt}]`."""

from dbt.adapters.duckdb.plugins import BasePlugin

from ..binding.installation import install_on
from ..core.executor import Connection


class Plugin(BasePlugin):  # type: ignore[misc]
    def configure_connection(self, conn: Connection) -> None:
        install_on(conn)

    def configure_cursor(self, cursor: Connection) -> None:
        install_on(cursor)
