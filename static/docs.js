// Swagger UI, from this server alone. Its validator would send the document to another.

SwaggerUIBundle({ url: "/openapi.json", dom_id: "#docs", validatorUrl: null, deepLinking: true });
