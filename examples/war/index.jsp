<%@ page contentType="text/plain; charset=UTF-8" session="false" trimDirectiveWhitespaces="true" %>
<%= System.getenv("GREETING") %>, served by ${pageContext.servletContext.serverInfo}
