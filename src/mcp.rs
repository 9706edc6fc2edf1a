//! The Model Context Protocol server, on stdin and stdout. Nothing else may write to stdout while it runs.

mod records;
mod schema;
mod shown;
mod tools;

use anyhow::Context;
use futures_util::FutureExt;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use self::records::{ListChanges, ListResults};
use self::shown::Shown;
use self::tools::{Decide, FindRestaurant, GetStatus, ListDoubts, SearchRestaurants};
use crate::app::{App, Interrupts, redact};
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
        let tool = Tool::new(C::NAME, self.locale.show(Message::term("tool", C::NAME)), schema::of_arguments::<C>());
        tool.with_raw_output_schema(schema::of_reply::<C::Output>().into()).with_annotations(C::annotations())
    }

    /// Every failure is the tool's, so that the assistant reads its remedy and the server goes on.
    async fn call<C: Call>(&self, app: &App, arguments: &Map<String, Value>) -> CallToolResult {
        let called = async {
            let arguments = schema::meant(arguments, &schema::of_arguments::<C>());
            let call: C = serde_json::from_value(arguments).with_context(|| msg!("mcp-bad-arguments"))?;
            let output = Box::pin(app.request(call.run(app, &self.shown))).await?;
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
            self.tool::<ListResults>(),
            self.tool::<ListChanges>(),
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (arguments, interrupts) = (&request.arguments.unwrap_or_default(), Interrupts::default());
        let app = &self.app.stopped_by(interrupts.clone());
        let mut call = match &*request.name {
            FindRestaurant::NAME => self.call::<FindRestaurant>(app, arguments).boxed(),
            SearchRestaurants::NAME => self.call::<SearchRestaurants>(app, arguments).boxed(),
            GetStatus::NAME => self.call::<GetStatus>(app, arguments).boxed(),
            ListDoubts::NAME => self.call::<ListDoubts>(app, arguments).boxed(),
            Decide::NAME => self.call::<Decide>(app, arguments).boxed(),
            ListResults::NAME => self.call::<ListResults>(app, arguments).boxed(),
            ListChanges::NAME => self.call::<ListChanges>(app, arguments).boxed(),
            name => return Err(ErrorData::invalid_params(self.locale.show(msg!("mcp-unknown-tool", name)), None)),
        };
        if let Some(result) = context.ct.run_until_cancelled(&mut call).await {
            return Ok(result.into());
        }
        // It is stopped rather than dropped, so that what it has paid for is counted and kept.
        interrupts.cancel();
        Ok(call.await.into())
    }
}
