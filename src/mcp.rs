//! The Model Context Protocol server, on stdin and stdout. Nothing else may write to stdout while it runs.

mod shown;
mod tools;

use anyhow::Context;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::shown::Shown;
use self::tools::{Decide, FindRestaurant, GetStatus, ListDoubts, SearchRestaurants};
use crate::app::{App, redact};
use crate::messages::{Locale, Message};

/// A tool's arguments, and what it does with them.
trait Call: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    type Output: Serialize + JsonSchema + 'static;

    fn annotations() -> ToolAnnotations;

    fn run(self, app: &App, shown: &Shown) -> impl Future<Output = anyhow::Result<Self::Output>> + Send;
}

struct Server {
    app: App,
    locale: Locale,
    shown: Shown,
}

/// Answers calls until stdin is closed.
pub async fn serve(app: &App) -> anyhow::Result<()> {
    let locale = app.settings().locale();
    // The settings file is often a nightly job's. Its list, its guesses and its paid research are not for these tools.
    let app = app.with(|settings| {
        (settings.name, settings.input, settings.input_table) = (None, None, None);
        (settings.locale, settings.on_ambiguous) = (Some(locale), None);
        (settings.reviews, settings.ask) = (false, Vec::new());
    });
    match (Server { app, locale, shown: Shown::default() }).serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        started => Ok(started.with_context(|| msg!("mcp-no-client"))?.waiting().await.map(drop)?),
    }
}

impl Server {
    fn tool<C: Call>(&self) -> Tool {
        let tool = Tool::new(C::NAME, self.locale.show(Message::term("tool", C::NAME)), serde_json::Map::new());
        tool.with_input_schema::<C>().with_output_schema::<C::Output>().with_annotations(C::annotations())
    }

    /// Every failure is the tool's, so that the assistant reads its remedy and the server goes on.
    async fn call<C: Call>(&self, arguments: Value) -> CallToolResult {
        let called = async {
            let call: C = serde_json::from_value(arguments).with_context(|| msg!("mcp-bad-arguments"))?;
            let output = Box::pin(self.app.request(call.run(&self.app, &self.shown))).await?;
            anyhow::Ok(self.locale.scope(|| serde_json::to_value(output))?)
        };
        called.await.map_or_else(
            |error| CallToolResult::error(vec![ContentBlock::text(redact(&self.locale.show(error)))]),
            CallToolResult::structured,
        )
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("enrich", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.locale.show(msg!("mcp-instructions")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![
            self.tool::<FindRestaurant>(),
            self.tool::<SearchRestaurants>(),
            self.tool::<GetStatus>(),
            self.tool::<ListDoubts>(),
            self.tool::<Decide>(),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        let result = match &*request.name {
            FindRestaurant::NAME => self.call::<FindRestaurant>(arguments).await,
            SearchRestaurants::NAME => self.call::<SearchRestaurants>(arguments).await,
            GetStatus::NAME => self.call::<GetStatus>(arguments).await,
            ListDoubts::NAME => self.call::<ListDoubts>(arguments).await,
            Decide::NAME => self.call::<Decide>(arguments).await,
            name => return Err(ErrorData::invalid_params(self.locale.show(msg!("mcp-unknown-tool", name)), None)),
        };
        Ok(result.into())
    }
}
