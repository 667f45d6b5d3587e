# The Slack app. At https://api.slack.com/apps choose "Create New App", then
# "From a manifest", and paste this file.
display_information:
  name: Deskforce
  description: A small company of AI employees that plans, works and reports in Slack
  background_color: "#1f2a44"
features:
  bot_user:
    display_name: Deskforce
    always_online: false
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /deskforce
      description: Give the office work, or see how it is going
      usage_hint: assign REQUEST | status | team | help
      should_escape: true
  shortcuts:
    - name: Give to Deskforce
      type: message
      callback_id: assign_message
      description: Turn this message into a request
oauth_config:
  scopes:
    bot:
      - commands # the slash command and the shortcut
      - chat:write # boards, plans and reports
      - chat:write.customize # employees speak under their own names
      - channels:history # replies and mentions, and reading threads back
      - groups:history
      - im:history
      - channels:read # who is in a conversation, and whether it is shared
      - groups:read
      - im:read
      - channels:join # joining the public channel where a request is made
      - im:write # opening a DM
      - files:read # attachments
      - files:write # deliverables
      - users:read # admins, guests and time zones
      - reactions:write # marking a reply as taken
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - message.channels
      - message.groups
      - message.im
      - app_home_opened
  org_deploy_enabled: false
  token_rotation_enabled: false
